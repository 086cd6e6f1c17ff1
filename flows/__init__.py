"""Prefect flows: which steps run, in what order, and what is skipped."""
