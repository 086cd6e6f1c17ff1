"""The steps that read the user's files."""
