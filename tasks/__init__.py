"""The steps: what each result is made of, and the work that makes it."""
