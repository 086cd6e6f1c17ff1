"""Which storm an event is, from the words that the network takes for storms' names."""

from collections.abc import Mapping

import regex

_NAMED_TYPES = ("cyclone", "storm", "cold")
# A hashtag wraps the name in other words: #HurricaneIrma, #typhoonpablo, #Sandy2012, #YolandaPH.
_WRAPPING = regex.compile(
    r"^(?i:super|tropical|winter)?(?i:hurricane?|typhoon|cyclone|storm|hurac[aá]n|tif[oó]n|cicl[oó]ne?|uragano"
    r"|furac[aã]o|ouragan|temp[eê]te|bagyong?)|^T[SC](?=\p{Lu}\p{Ll})"
)
_FIRST_PART = regex.compile(r"\p{Lu}\p{Ll}+|\p{L}+")


def storm_name(kind: str, trigger: tuple[int, int], names: Mapping[int, str], tag: str = "") -> str | None:
    """`names` is keyed by the word's position, as the trigger's first and last word are. The name stands in the
    trigger or just after it. A bare "hurricane" is the storm that the passage names elsewhere, if it names just one.
    `tag` is the trigger where that is a hashtag, which may hold a name that the network did not know."""
    if kind not in _NAMED_TYPES:
        return None
    cleaned = {at: name for at, word in names.items() if (name := _bare(word))}
    near = [name for at, name in cleaned.items() if trigger[0] <= at <= trigger[1] + 2]
    if near:
        return near[0]
    elsewhere = set(cleaned.values())
    if kind != "cyclone" or len(elsewhere) != 1:
        return None
    return _bare(tag) or elsewhere.pop()


def _bare(word: str) -> str | None:
    part = _FIRST_PART.match(_WRAPPING.sub("", word))
    return part[0].capitalize() if part and len(part[0]) > 2 else None
