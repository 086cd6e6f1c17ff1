"""The `knockon` command."""
