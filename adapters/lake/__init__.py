"""The workspace: the lake, run records and crash-proof writes."""
