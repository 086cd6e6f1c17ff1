"""Asks an LLM for a tweet's events and causal links, and holds its answer against the text."""

import re
from itertools import combinations
from typing import Any

from ..addresses import HANDLE, URL
from ..classifiers.corpus import Span
from ..llm import Reply, Request
from .annotation import Annotation, find_words, overlap
from .structured import Unusable, quoted, read_object, request_object

MAX_EVENTS = 6
_MAX_LINKS = 6
_MAX_TRIGGER_WORDS = 3
_WORD = re.compile(r"\w+")
_PHRASE = re.compile(r"\w+(?:[ -]\w+)*")
_ADDRESS = re.compile(f"{URL}|{HANDLE}")

_TASK = f"""\
You annotate tweets about disasters. Answer in JSON.
"events": up to {MAX_EVENTS} hazards, harms or relief actions, whether past, present or forecast. Name each once, by \
a single word from the tweet; take two or three only if one is meaningless. A storm's name counts, unless a word \
like "hurricane" comes with it. Leave out people, places, talk, feelings, appeals to share, words like "caused", \
and hashtags outside the sentence.
"links": [cause, effect] wherever the tweet says or plainly implies that one event directly led, or may lead, to \
another. A hazard leads to the rescue, evacuation or relief that follows it, but not to giving or helping in \
general. Aims, prevention, denials and mere sequence are not links. Most tweets have one link or none."""


def _example(text: str, events: str, *links: tuple[str, str]) -> tuple[str, dict[str, Any]]:
    return text, {"events": events.split(), "links": links}


_EXAMPLES = (
    _example(
        "Ferry cancelled after gales damaged the pier #travel",
        "cancelled gales damaged",
        ("gales", "damaged"),
        ("damaged", "cancelled"),
    ),
    _example("Thinking of everyone on the coast tonight, love you all #Mirel #StayStrong", ""),
    _example(
        "Please donate to families displaced by Typhoon Mirel",
        "donate displaced Typhoon",
        ("Typhoon", "displaced"),
    ),
    _example("Snow again in #Tarnby. Our club will help out on Sunday #winter #cold", "Snow help"),
    _example("Odile may bring landslides to the hills by Friday", "Odile landslides", ("Odile", "landslides")),
)


def labelling_request(text: str) -> Request:
    """The schema lists the tweet's own words, so a model that is held to it cannot name others."""
    trigger = {"$ref": "#/$defs/trigger"}
    link = {"type": "array", "items": trigger, "minItems": 2, "maxItems": 2}
    properties = {
        "events": {"type": "array", "items": trigger, "maxItems": MAX_EVENTS},
        "links": {"type": "array", "items": link, "maxItems": _MAX_LINKS},
    }
    # An empty list of choices is no valid schema.
    words = {"type": "string", "enum": phrases} if (phrases := _phrases(text)) else {"type": "string"}
    return request_object(_TASK, _EXAMPLES, text, properties, **{"$defs": {"trigger": words}})


def _phrases(text: str) -> list[str]:
    """Each word, and each run of words that only spaces or hyphens part."""
    words = list(_WORD.finditer(_ADDRESS.sub("\n", text)))
    phrases = [
        first.string[first.start() : last.end()]
        for index, first in enumerate(words)
        for last in words[index : index + _MAX_TRIGGER_WORDS]
    ]
    return [phrase for phrase in dict.fromkeys(phrases) if _PHRASE.fullmatch(phrase)]


def read_annotation(reply: Reply, text: str) -> Annotation:
    """Raises `Unusable` unless all of the reply fits the tweet. Both ends of a link are events."""
    answer = read_object(reply)
    named, linked = answer.get("events"), answer.get("links")
    if not isinstance(named, list) or not isinstance(linked, list):
        raise Unusable("the reply has no list of events, or none of links")
    if not all(isinstance(link, list) and len(link) == 2 for link in linked):
        raise Unusable("a link is not a list of a cause and an effect")
    links = {(_span(text, cause), _span(text, effect)) for cause, effect in linked}
    events = {_span(text, words) for words in named}.union(*links)
    if len(events) > MAX_EVENTS:
        raise Unusable(f"there are more than {MAX_EVENTS} events")
    for cause, effect in sorted(links):
        if cause == effect:
            raise Unusable(f"{quoted(text[slice(*cause)])} is linked to itself")
    for a, b in combinations(sorted(events), 2):
        if overlap(a, b):
            raise Unusable(f"the events {quoted(text[slice(*a)])} and {quoted(text[slice(*b)])} overlap")
    return Annotation(frozenset(events), frozenset(links))


def _span(text: str, words: Any) -> Span:
    # Blanked to the same length, so that a word inside a link or a handle is not taken for its mention.
    prose = _ADDRESS.sub(lambda address: "\0" * len(address[0]), text)
    if not isinstance(words, str) or not _WORD.search(words) or not (span := find_words(prose, words)):
        raise Unusable(f"{quoted(words)} is not in the tweet")
    if len(words.split()) > _MAX_TRIGGER_WORDS:
        raise Unusable(f"{quoted(words)} has more than {_MAX_TRIGGER_WORDS} words")
    return span
