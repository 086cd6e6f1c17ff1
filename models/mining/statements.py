"""What a sentence says of causes, and the part of it that is read."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ENCODER, ENCODER_REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
READY_WEIGHTS = Path(__file__).with_name("ready.safetensors")
# Chosen on held-out labels.
LEAST_PROBABILITY = 0.5

# Whether the cause brings the effect about or raises it, lowers or prevents it, or only changes it.
Sign = Literal["positive", "negative", "unsigned"]
Status = Literal["stated", "hypothetical", "denied", "correlated"]
SIGNS: tuple[Sign, ...] = ("positive", "negative", "unsigned")
STATUSES: tuple[Status, ...] = ("stated", "hypothetical", "denied", "correlated")

_LEVEL = r"(?:very high|very low|high|medium|low)"
_CONFIDENCE = re.compile(rf"(?i)\b(?:{_LEVEL}(?: to |[–-]))?{_LEVEL}\s+confidence\b")
_BRACKET = re.compile(r"\s*(?:\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}|\[[\d,;\s–-]+\])")
_APPARATUS = re.compile(
    r"\d|^\s*\{|\b(confidence|evidence|agreement|likely|certain|Figure|Table|Section|Chapter|Box|Annex|et al|see)\b"
)
_FORMULA = re.compile(r"\s*\([A-Z][A-Za-z]{0,3}\d(\.\d)?[A-Z]?\)")


@dataclass(frozen=True)
class Statement:
    """Both ends are the sentence's own words, with their words of direction."""

    cause: str
    effect: str
    sign: Sign
    status: Status = "stated"
    cue: str = ""
    probability: float | None = None


def plain(sentence: str) -> str:
    """Without the brackets that hold citations, figures and confidence, which can be half of its length."""
    text = _BRACKET.sub(lambda b: "" if _APPARATUS.search(b[0]) and not _FORMULA.fullmatch(b[0]) else b[0], sentence)
    return re.sub(r" (?=[.,;])", "", " ".join(text.replace("\xad", "").split()))


def confidence(sentence: str, statement: Statement) -> str | None:
    """The first that is given after the statement's words, or else the last before them."""
    given = list(_CONFIDENCE.finditer(sentence))
    end = max(sentence.find(words) for words in (statement.cause, statement.effect, statement.cue))
    closing = [one for one in given if one.start() > end and sentence.count("(", end, one.start())]
    chosen = closing[:1] or [one for one in given if one.start() < end][-1:] or given[:1]
    return " ".join(chosen[0][0].lower().split()) if chosen else None
