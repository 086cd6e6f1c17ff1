"""Views and checks, one query a file."""
