"""Patterns for the links and handles in a tweet, whose words are not its prose.

They differ in what counts as a link. Widening one changes splits, tokens or prompts, and so a stage's version.
"""

URL = r"https?://\S+"
HANDLE = r"@\w+"
LINK = rf"{URL}|pic\.twitter\.com/\S+"
LINK_OR_HANDLE = rf"{LINK}|{HANDLE}"
ANY_ADDRESS = rf"{LINK}|www\.\S+|{HANDLE}"
