"""Separates the text of events from the markup and talk around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from .graph import Pair
from .wording import FUNCTION_WORDS, spell_endpoint

# Nothing longer is an event. The limit also keeps the patterns below quick on a runaway reply.
MAX_EVENT_CHARACTERS = 400

# An arrow within brackets is part of the event, as in "carbonation (CO2 → H2CO3)".
ARROW = re.compile(r"(?:[-–—=]{1,4}>|[→⟶➔➜➝➡⇒⟹]\ufe0f?|\$?\\(?:rightarrow|to)\b\$?)(?![^()\n]{0,80}\))")
# An arrow on a line of its own, in a chain that is written downwards.
DOWN_ARROW = re.compile(r"(?m)^[ \t]*[↓⬇][ \t]*$")
LIST_MARK = re.compile(r"^(?:[-*•–—+·▪]\s+|•|\(?\d{1,2}\)\s*|\d{1,2}\.(?:\s+|$|(?=[A-Z][a-z]))|\(?[a-h]\)\s+)")

_TOKEN = re.compile(
    r"<[|｜][^<>]{0,40}[|｜]>|</?s>|\[/?INST\]|</?(?:br|p|li|ul|ol|b|i|eos|answer|(?:start|end)_of_turn)\s?/?>"
    r"|<\s?/?(?:end[ _]?(?:of[ _])?)?(?:step|chain|end)s?[ _]?\d*\s?(?:/?>|$)"
    r"|\*\*|`+|[\x00-\x08\u200b\ufeff]",
    re.IGNORECASE,
)
_CONNECTIVE = r"(?:(?:leads?|leading|led|contribut(?:es?|ing)) to|(?:results?|resulting) in|causing)"
_PREFIX = re.compile(
    r"^(?:[,;:]|[.…]+(?!\d)|#+\s|>+(?!\s?\d)|[↓⬇]$|[-=_*~|]+$"
    r"|(?:step|event|node|edge|link)\s?\d{1,2}\s?(?:[:)]|[.–-]\s|$)"
    r"|(?:(?:initial |final |next |intermediate )?(?:cause|effect|event|step)|answer|end of chain)\s?:"
    rf"|(?:(?:and|which|this|that|then|in turn|can|may)\s)*"
    rf"(?:{_CONNECTIVE}|causes?(?! (?:of|and|for)\b))(?=[\s:]|$))",
    re.IGNORECASE,
)
_SUFFIX = re.compile(
    r"(?:[,;:…<>]|(?<!\.[a-z])(?<!\betc)\.|\((?:the )?(?:initial |final )?(?:cause|effect)\)"
    r"|\(?end of chain\)?|\s(?-i:and)|(?:,\s?|\s(?:which|this|in turn)\s)causes?"
    rf"|\s(?:(?:which|this)\s)?{_CONNECTIVE}|,\s?which)$",
    re.IGNORECASE,
)
_WRAPPED = re.compile(
    r"""(?:"([^"]*)"|“([^“”]*)”|'(.*)'|‘(.*)’|\*([^*]*)\*|_(.*)_|<([^<>]*)>|\[([^][]*)\]|\(([^()]*)\))"""
)
_HEADING = re.compile(
    r"^[\W\d]*(?:(?:causal|possible|alternative|first|second|third)\s)*(?:chain|path|pathway)"
    r"\s?(?:#?\d+|[a-z]\b|(?=:))(?:\s?\([^()]*\))?\W*?(?:[:.)>–-]|$)",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"^\W*(?:note\s?:|(?:please )?note that|here(?: is| are|'s)|sure\b|certainly\b|okay\b|let(?: me|'s)"
    r"|i(?: am|'m| hope| can| have|'ll| will)\b|as an ai|in (?:summary|conclusion)|explanation\s?:"
    r"|(?:each|these|this|all|both)(?: of)?(?: the| these)? chains?\b(?! reaction)|end(?: of chain)?\W*$)"
    r"|\bcausal (?:chain|link|relation|graph|connection)|adjacency list|\bindividual steps\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Step:
    """An event, and the position of the text that it came from."""

    event: str
    position: int


@lru_cache(maxsize=1 << 16)
def tidy(line: str) -> str:
    """One event without its numbering, quotes, markers and connectives; empty where nothing else is left."""
    text, before = " ".join(_TOKEN.sub(" ", line).split()), None
    if len(text) > MAX_EVENT_CHARACTERS:
        return ""
    while text != before:
        before = text
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[wrapped.lastindex or 0].strip()
            continue
        text = _SUFFIX.sub("", _PREFIX.sub("", LIST_MARK.sub("", text))).strip()
        if text == before:
            text = _strip_unpaired(text)
    return text if any(c.isalnum() for c in text) and text not in FUNCTION_WORDS else ""


def _strip_unpaired(text: str) -> str:
    if text.count('"') % 2:
        text = text.strip('"')
    for opening, closing in ("()", "[]", "“”", "{}"):
        if text.count(opening) > text.count(closing):
            text = text.removeprefix(opening).removesuffix(opening)
        elif text.count(opening) < text.count(closing):
            text = text.removesuffix(closing).removeprefix(closing)
    return re.sub(r"^<+(?![\s\d=])", "", text).strip("* ")


def event_in(text: str, pair: Pair) -> str:
    """`tidy`, except that the pair's own events are never taken for debris."""
    if text.strip().casefold() in (pair.cause.strip().casefold(), pair.effect.strip().casefold()):
        return text.strip()
    return tidy(text)


def is_talk(line: str, pair: Pair) -> bool:
    """Whether a line is a heading or a remark."""
    text = " ".join(_TOKEN.sub(" ", line).split())
    if len(text) > MAX_EVENT_CHARACTERS:
        return True
    if spell_endpoint(tidy(text), pair) in (pair.cause, pair.effect):
        return False
    return bool(_REMARK.search(text) or ((text.endswith(":") or text.startswith("# ")) and tidy(text)))


def runs_of_steps(texts: Sequence[str], pair: Pair) -> list[list[Step]]:
    """The chains in texts that stood between step markers.

    A text may hide further steps behind arrows, or the end of one chain and the start of the next.
    """
    runs: list[list[Step]] = [[]]
    for position, text in enumerate(texts):
        for part in ARROW.split(DOWN_ARROW.sub("→", text)):
            events_in_part = 0
            for line in filter(str.strip, part.splitlines()):
                heading = _HEADING.match(line[:MAX_EVENT_CHARACTERS])
                line = line[heading.end() :] if heading else line
                talk = is_talk(line, pair)
                event = "" if talk else event_in(line, pair)
                # With no marker between them, two lines are not a link.
                if heading or talk or (event and events_in_part):
                    runs.append([])
                if event:
                    runs[-1].append(Step(event, position))
                    events_in_part += 1
    return [run for run in runs if run]
