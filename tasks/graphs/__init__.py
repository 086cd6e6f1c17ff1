"""The steps from pairs to graphs and verdicts."""
