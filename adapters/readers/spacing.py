"""Puts tokens back together as they would be written, for encoders that learnt from ordinary text."""

import re
from collections.abc import Sequence

_CLOSING = {".", ",", ";", ":", "!", "?", ")", "]", "%", "”", "’", "'", "''", "…"}
_OPENING = {"(", "[", "“", "‘", "$", "£", "#", "@"}
_JOINING = {"-", "/", "_"}
_APOSTROPHES = {"’", "'"}
_CLITICS = {"s", "t", "d", "m", "re", "ve", "ll"}


def written_out(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and each token's span in it."""
    spans: list[tuple[int, int]] = []
    text, in_quotes = "", False
    for place, token in enumerate(tokens):
        if place and not _is_attached(tokens, place, in_quotes):
            text += " "
        spans.append((len(text), len(text) + len(token)))
        text += token
        in_quotes ^= token.count('"') % 2 == 1
    return text, spans


def _is_attached(tokens: Sequence[str], place: int, in_quotes: bool) -> bool:
    earlier, before, token = tokens[place - 2] if place > 1 else "", tokens[place - 1], tokens[place]
    if token == '"':
        # A quotation may have begun in an earlier sentence.
        return in_quotes or before in {".", "!", "?"} or place == len(tokens) - 1
    if before == '"' and in_quotes and earlier not in {".", "!", "?"}:
        return True
    if token in _CLOSING or before in _OPENING:
        return True
    if token in _JOINING or before in _JOINING:
        # Two hyphens are a dash, with a space on either side.
        return token == before or ["-", "-"] not in (list(tokens[place : place + 2]), [earlier, before])
    if before in _APOSTROPHES:
        return token.lower() in _CLITICS or earlier == "O"
    # 6.1, 1:28, 12,000 and U.S.
    return bool(re.search(r"\d[.:] \d|\d, \d{3}$|^[A-Za-z]\. [A-Za-z]$", f"{earlier}{before} {token}"))
