"""The steps that read posts: their labels, places, events and cascades."""
