"""The reader: one pass of one encoder finds the events, links and places of a post."""
