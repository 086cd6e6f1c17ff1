"""Stand-ins for model servers."""
