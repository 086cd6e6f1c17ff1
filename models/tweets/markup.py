"""What the readers of places and times both need to know of how tweets are written."""

LINK_OR_HANDLE = r"(?:https?://|www\.|pic\.twitter\.com/)\S+|@\w+"
# A name after one of these is a storm's.
STORM_WORDS = frozenset({"hurricane", "typhoon", "cyclone", "storm", "superstorm"})
# A name after one of these is most often a place's.
PLACE_PREPOSITIONS = frozenset({"in", "near", "at", "outside", "across", "around", "along", "downtown"})
