"""Words that tell what kind of name follows them."""

# A name after one of these is a storm's.
STORM_WORDS = frozenset({"hurricane", "typhoon", "cyclone", "storm", "superstorm"})
# A name after one of these is most often a place's.
PLACE_PREPOSITIONS = frozenset({"in", "near", "at", "outside", "across", "around", "along", "downtown"})
