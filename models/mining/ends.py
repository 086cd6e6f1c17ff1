"""Reads one end of a link or of a mined statement: what it is about, and which way that moves."""

import re
from dataclasses import dataclass

from ..matching.variables import Variable, read_event

# Scientists write "warming melts ice" and "ice loss" for what a model calls "melting ice".
_REWORDINGS = {
    r"\b(damages?|harms?|threats?|(negative|adverse|detrimental) (impact|effect)s?) (to|on)\b": "loss of",
    r"\b(melt(s|ed|ing)?|thaw(s|ed|ing)?|retreat(s|ing)?|degrad(ed|ation)|receding|recession)\b": "reduced",
    r"\bdeforestation\b": "reduced forest",
    r"\bslr\b": "sea level rise",
    r"\bsea[- ]level\b": "sealevel",
    r"\bssts?\b": "sea surface temperature",
    r"\bglacial\b": "glacier",
    r"\bclimate[- ]changes?\b|\bchanging climate\b": "climatechange",
    r"\b(land[- ](use|cover)) changes?\b": r"\1 conversion",
    r"^(it|this|these|which|they)\b|\b(projected|observed|future|recent|ongoing|associated|can|will|may)\b": "",
}
_PATTERNS = [(re.compile(pattern), wording) for pattern, wording in _REWORDINGS.items()]
_OPEN = re.compile(
    r"\b(chang(es?|ed|ing)|shift(s|ed|ing)?|alter(s|ed|ing|ations?)?|impact(s|ed|ing)?|affect(s|ed|ing)?|effects? on"
    r"|variations?|fluctuations?|disrupt(s|ed|ing|ions?)?|influences?)\b"
)


@dataclass(frozen=True)
class End:
    variable: Variable
    # 1 for more of it, -1 for less, and 0 for a change with no direction.
    sign: int

    @property
    def text(self) -> str:
        """What the encoder reads."""
        return self.variable.text.replace("sealevel", "sea level").replace("climatechange", "climate change")


def read_end(text: str) -> End:
    text = re.sub(r"\s*\(.*?\)", "", text.lower())
    for pattern, wording in _PATTERNS:
        text = pattern.sub(wording, text)
    without_change, changes = _OPEN.subn("", text)
    event = read_event(without_change if any(map(str.isalpha, without_change)) else text)
    return End(event.variable, 0 if changes and event.sign > 0 else event.sign)
