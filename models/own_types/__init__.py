"""Finds the events of the types that a user adds."""
