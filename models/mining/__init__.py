"""Finds the causal statements in scientific sentences."""
