"""What exporters do to texts and times, undone where SQL cannot."""

import ast
import json
import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

# The zones whose short names mean one thing. CST, IST and BST do not.
_HOURS_AHEAD = {
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
    **{"HST": -10, "WET": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13},
}
_LONGEST_LITERAL = 200_000
_ESCAPE = re.compile(r"(?P<path>(\b[A-Za-z]:|\\)\\\S*)|(?P<newline>(\\r)?\\n)|(?P<letters>(\\u[0-9a-fA-F]{4})+)")


def literal_value(cell: str) -> Any:
    """Of JSON, or of a value as Python prints it. None for anything else."""
    if len(cell) <= _LONGEST_LITERAL:
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError, RecursionError, TypeError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.literal_eval(re.sub(r"(?<=\d)L(?=[,}\]])|(?<=[\[ ])nan(?=[,}\]])", _as_literal, cell))
    return None


def _as_literal(word: re.Match[str]) -> str:
    return "None" if word[0] == "nan" else ""


def as_written(text: str, shared: str | None, has_escapes: bool) -> str:
    """`shared` is what the row holds of the post that this one repeats."""
    text = (shared and _repeated_text(shared)) or text
    if text.startswith(("b'", 'b"')) and isinstance(encoded := literal_value(text), bytes):
        text = encoded.decode(errors="replace")
    elif has_escapes:
        text = _ESCAPE.sub(_unescaped, text)
    # R's spellings of what its locale cannot write.
    text = re.sub(r"<U\+([0-9A-F]{4}|000[0-9A-F]{5})>", lambda code: chr(int(code[1], 16)), text)
    text = re.sub(r"<[c-f][0-9a-f]>(<[89ab][0-9a-f]>)+", _from_hex, text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0] if escape["path"] else "\n" if escape["newline"] else escape[0].encode().decode("unicode_escape")


def _from_hex(run: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[<>]", "", run[0])).decode(errors="ignore") or run[0]


def _repeated_text(cell: str) -> str | None:
    if not re.match(r"[{\[]|\w+\(|https?://\S+$", cell):
        return cell
    # The first of each key is the post's own: those of a post that it quotes come later.
    for key in ("full_text", "rawContent", "text", "content"):
        own = re.split(r"quoted_status['\"]: \{|quotedTweet=Tweet", cell)[0]
        found = re.search(rf"""\b{key}['"]?(?::\s*|=)(u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*")""", own)
        if found and isinstance(text := literal_value(found[1]), str):
            return _top_text(literal_value(cell)) or text
    return _top_text(literal_value(cell))


def _top_text(post: Any) -> str | None:
    if not isinstance(post, dict):
        return None
    extended = post.get("extended_tweet")
    texts = (isinstance(extended, dict) and extended.get("full_text"), post.get("full_text"), post.get("text"))
    return next((text for text in texts if isinstance(text, str)), None)


def time_in_words(text: str) -> datetime | None:
    """A date that names its month or starts with its year, in a rarer spelling. In UTC if it names a zone."""
    from dateutil import parser

    is_whole = re.search(r"\b\d{4}\b", text) and re.search(r"^\d{4}[-/.]\d|\b[A-Za-z]{3}", text)
    if len(text) > 100 or not is_whole or re.match(r"\d\d?[-/.]\d", text):
        return None
    # JavaScript's "GMT+0200 (CEST)" is ahead of UTC, and dateutil would take it for behind.
    text = re.sub(r"\s*\(.*\)$|(GMT|UTC)(?=[+-]\d)|\bat\b|·", " ", text)
    zones = {name: hours * 3600 for name, hours in _HOURS_AHEAD.items()}
    with suppress(ValueError, OverflowError, parser.UnknownTimezoneWarning), warnings.catch_warnings():
        warnings.simplefilter("error")
        one, other = (parser.parse(text, default=datetime(2001, day, day), tzinfos=zones) for day in (1, 2))
        if one == other:  # so no part of the date was left out
            return one.astimezone(UTC).replace(tzinfo=None) if one.tzinfo else one
    return None
