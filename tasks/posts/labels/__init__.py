"""Labels for a corpus that has none: from an LLM, and from a person's corrections."""
