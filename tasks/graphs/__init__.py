"""The steps from pairs to graphs."""
