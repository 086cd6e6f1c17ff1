"""The parts of a tweet that are not its words."""

LINK_OR_HANDLE = r"(?:https?://|www\.|pic\.twitter\.com/)\S+|@\w+"
