"""Asks an LLM which of a text's given events caused which."""

from collections.abc import Sequence
from typing import Any

from ..classifiers.corpus import Span
from ..llm import Reply, Request
from .structured import Unusable, quoted, read_object, request_object

_TASK = """\
You are given a text in which each event is followed by its number. Answer in JSON.
"links": [cause, effect], by number, wherever the text says or plainly implies that one event led, or may lead, to \
another. Two names of one event, denials and mere sequence are not links. Many texts have none."""


def _example(text: str, events: str, *links: tuple[int, int]) -> tuple[str, dict[str, Any]]:
    spans = [(text.index(word), text.index(word) + len(word)) for word in events.split()]
    return _numbered(text, spans), {"links": links}


def _numbered(text: str, spans: Sequence[Span]) -> str:
    marked = text
    for end, number in sorted(((end, number) for number, (_, end) in enumerate(spans, 1)), reverse=True):
        marked = f"{marked[:end]} [{number}]{marked[end:]}"
    listed = "; ".join(f"{number} {text[start:end]}" for number, (start, end) in enumerate(spans, 1))
    return f"{marked}\nEvents: {listed}"


_EXAMPLES = (
    _example("Ferry cancelled after gales damaged the pier", "cancelled gales damaged", (2, 3), (3, 1)),
    _example("Snow again in Tarnby. The market reopens on Sunday", "Snow reopens"),
    _example("Odile may bring landslides to the hills by Friday", "Odile landslides", (1, 2)),
    _example("The outage had nothing to do with the fire, the utility said", "outage fire said"),
)


def linking_request(text: str, spans: Sequence[Span]) -> Request:
    number = {"type": "integer", "enum": list(range(1, len(spans) + 1))}
    link = {"type": "array", "items": number, "minItems": 2, "maxItems": 2}
    links = {"type": "array", "items": link, "maxItems": len(spans) * (len(spans) - 1)}
    return request_object(_TASK, _EXAMPLES, _numbered(text, spans), {"links": links})


def read_links(reply: Reply, events: int) -> set[tuple[int, int]]:
    """By the events' places in their list, from 0. Raises `Unusable` unless every link fits."""
    links = read_object(reply).get("links")
    if not isinstance(links, list):
        raise Unusable("the reply has no list of links")
    for link in links:
        if not (isinstance(link, list) and len(link) == 2 and all(type(n) is int and 0 < n <= events for n in link)):
            raise Unusable(f"{quoted(link)} is not two of the events' numbers")
    return {(cause - 1, effect - 1) for cause, effect in links if cause != effect}
