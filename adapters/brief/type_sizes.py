"""How much room text takes, without a browser. Lengths are in millimetres, and err on the long side."""

import unicodedata
from collections.abc import Iterable
from functools import cache

POINT = 25.4 / 72
# In ems, for Arial and the fonts that stand in for it.
_WIDTHS = {
    character: width
    for width, characters in {
        0.26: "ijl'’",
        0.3: " .,:;!|I/",
        0.36: "ft()[]-r",
        0.51: 'cksvxyzJ"“”',
        0.58: "abdeghnopquL0123456789–$?_",
        0.68: "ABCDEFKPRSTVXYZ",
        0.76: "GHNOQUw#×<+&",
        0.9: "mMW%",
    }.items()
    for character in characters
}

# A piece of text, and the width of its em.
Run = tuple[str, float]


@cache
def ems(text: str) -> float:
    return sum(_WIDTHS.get(character) or _other(character) for character in text)


def _other(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25
    return 0.66 if character.isalpha() else 1


def line_count(runs: Iterable[Run], width: float) -> int:
    """Lines break only between runs, and within one that is longer than a line."""
    lines, filled = 1, 0.0
    for text, em in runs:
        length = ems(text) * em
        if filled and filled + length > width:
            lines, filled = lines + 1, 0
        more, filled = divmod(filled + length, width)
        lines += int(more)
        filled += ems(" ") * em
    return lines


def words(text: str, em: float) -> list[Run]:
    return [(word, em) for word in text.split()]


def cut_to(text: str, em: float, width: float) -> str:
    if ems(text) * em <= width:
        return text
    while text and ems(f"{text}…") * em > width:
        text = text[:-1]
    return f"{text.rstrip()}…"
