"""The steps that check links against references."""
