"""The one-page brief: what it says, and its two renderings."""
