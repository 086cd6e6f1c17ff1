"""The schema of the experiment file."""
