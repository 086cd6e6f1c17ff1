"""Asks an LLM to restate a cascade as a cause and an effect that make sense away from their tweets."""

import re
from collections.abc import Sequence
from typing import Any

from ..addresses import URL
from ..graphs.graph import Pair
from ..graphs.wording import event_key
from ..llm import Reply, Request
from .structured import Unusable, quoted, read_object, request_object

_MAX_WORDS = 8
_MAX_CHARACTERS = 80
_TWEETS_SHOWN = 3
_TWEET_CHARACTERS = 300
_LINK = re.compile(URL)
_PHRASE = re.compile(r"[^\W_][\w ,'’()/%.-]*")

_TASK = """\
Tweets report that one event led to another, each named by a single word. Restate the cause and the effect as short, \
general noun phrases, the way a scientific report would, so that each is clear without the tweets. Replace the \
name of a storm, a place or a person by the kind of thing it is. Answer in JSON."""


def _question(cause: str, effect: str, tweets: Sequence[str]) -> str:
    shown = [" ".join(_LINK.sub("", tweet).split())[:_TWEET_CHARACTERS] for tweet in tweets[:_TWEETS_SHOWN]]
    return "".join(f"Tweet: {tweet}\n" for tweet in shown) + f"Cause: {cause}\nEffect: {effect}"


_EXAMPLES = (
    (
        _question("mirel", "cancel", ["All flights out of Naha cancelled because of Typhoon Mirel"]),
        {"cause": "typhoon", "effect": "flight cancellations"},
    ),
    (
        _question("ice", "down", ["Ice has lines down all over Tarnby, no power since 3am"]),
        {"cause": "ice accumulation", "effect": "damage to power lines"},
    ),
    (
        _question("fire", "flee", ["Hundreds fleeing the Cedar Ridge fire tonight"]),
        {"cause": "wildfire", "effect": "displacement of residents"},
    ),
)


def rewriting_request(cause: str, effect: str, tweets: Sequence[str]) -> Request:
    phrase = {"type": "string", "minLength": 1, "maxLength": _MAX_CHARACTERS}
    return request_object(_TASK, _EXAMPLES, _question(cause, effect, tweets), {"cause": phrase, "effect": phrase})


def read_pair(reply: Reply) -> Pair:
    """Raises `Unusable` unless the reply holds two short phrases that differ."""
    answer = read_object(reply)
    cause, effect = (_phrase(answer.get(role), role) for role in ("cause", "effect"))
    if event_key(cause) == event_key(effect):
        raise Unusable(f"the cause and the effect are both {quoted(cause)}")
    return Pair(cause, effect)


def _phrase(value: Any, role: str) -> str:
    phrase = " ".join(value.split()).rstrip(".") if isinstance(value, str) else ""
    # At the schema's limit, the phrase was cut off.
    if not _PHRASE.fullmatch(phrase) or len(value) >= _MAX_CHARACTERS or len(phrase.split()) > _MAX_WORDS:
        raise Unusable(f"the {role} {quoted(value)} is not a short, plain phrase")
    return phrase
