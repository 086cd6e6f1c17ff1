"""The semantic matcher: which of a reference's events an event is, or is the opposite of."""
