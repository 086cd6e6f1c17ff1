"""Models and data sets that other people publish."""
