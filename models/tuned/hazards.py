"""Rewrites training tweets about one named storm as if they were about another disaster."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import torch

from ..classifiers.corpus import Span

_HAZARDS = (
    "earthquake", "quake", "flood", "floods", "flooding", "wildfire", "fire", "fires", "cyclone", "typhoon", "storm",
    "tornado", "landslide", "tsunami", "eruption", "drought", "blizzard", "heatwave", "explosion", "outbreak",
)  # fmt: skip
_STORM_WORD = r"(?:hurr?icane|typhoon|cyclone|(?:tropical ?)?storm)"
_NAMED_STORM = re.compile(rf"(?i:{_STORM_WORD}) ?#?([A-Z][a-z]{{2,}})\b")
_LEAST_NAMING_SHARE = 0.005


def storm_names(texts: Sequence[str]) -> frozenset[str]:
    """In lower case: "harvey" where many say "Hurricane Harvey". "Relief" is no name, since it mostly stands alone in
    small letters."""
    named = Counter(name for text in texts for name in set(_NAMED_STORM.findall(text)))
    words = Counter(word for text in texts for word in re.findall(r"(?<!#)\b\w+", text))
    least = max(2, _LEAST_NAMING_SHARE * len(texts))
    return frozenset(
        name.lower() for name, count in named.items() if count >= least and words[name] > 2 * words[name.lower()]
    )


def swap_storms(text: str, spans: Sequence[Span], storms: Collection[str]) -> tuple[str, list[Span]]:
    """Each "Hurricane Harvey", "Harvey" or "#HurricaneHarvey" that holds at most one trigger becomes one hazard,
    drawn by torch's generator. The spans move with the text."""
    if not storms:
        return text, list(spans)
    hazard = _HAZARDS[int(torch.randint(len(_HAZARDS), ()))]
    names = "|".join(map(re.escape, sorted(storms)))
    moved = list(spans)
    for match in reversed(list(re.finditer(rf"\b(?:{_STORM_WORD} ?#?)?(?:{names})\b", text, re.IGNORECASE))):
        start, end = match.span()
        inside = [i for i, (left, right) in enumerate(moved) if left < end and right > start]
        if len(inside) > 1:
            continue
        word = hazard.capitalize() if torch.rand(()) < 0.5 else hazard
        shift = len(word) - (end - start)
        text = text[:start] + word + text[end:]
        moved = [(left + shift, right + shift) if left >= end else (left, right) for left, right in moved]
        for i in inside:
            moved[i] = (start, start + len(word))
    return text, moved
