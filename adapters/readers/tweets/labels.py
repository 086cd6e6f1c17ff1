"""A labelled tweet's events and causal links, in the CaST paper's Figure 3 schema."""

import json
import re
from typing import Any

import polars as pl

from ....data_contracts.event_types import STATUSES, TYPES
from ....models.classifiers.corpus import Span
from ..reading import RowError
from ..scan.columns import name_key

MAX_EVENTS = 100
_TYPES = {name_key(name): name for name in TYPES}
LABELLED_EVENTS = pl.Schema(
    {"tweet_id": pl.String(), "label_id": pl.String(), "trigger": pl.String()}
    | {"span_start": pl.Int64(), "span_end": pl.Int64(), "arguments": pl.String()}
    | {"event_type": pl.String(), "status": pl.String(), "thing_start": pl.Int64(), "thing_end": pl.Int64()}
)
LABELLED_LINKS = pl.Schema({"tweet_id": pl.String(), "cause_label_id": pl.String(), "effect_label_id": pl.String()})


def checked_labels(text: str | None, tokens: str | None, events: str | None, relation: str | None) -> str:
    """From the fields' JSON, either {"events": [...], "links": [...]} or {"fault": "why not"}."""
    try:
        found = _events(text or "", _parsed("tokens", tokens or "[]", list), _parsed("events", events, list))
        links = _links(_parsed("causal_relation", relation, dict), {event["label_id"] for event in found})
    except RowError as error:
        return json.dumps({"fault": str(error)})
    return json.dumps({"events": found, "links": links})


def _parsed(name: str, text: str | None, kind: type) -> Any:
    try:
        value = json.loads(text or "null")
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise RowError(f"a labelled tweet needs `{name}` as a JSON {'array' if kind is list else 'object'}")
    return value


def _lower_keys(item: Any, name: str) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise RowError(f"{name} is not a JSON object")
    return {key.lower(): value for key, value in item.items()}


def _events(text: str, tokens: list[Any], items: list[Any]) -> list[dict[str, Any]]:
    if len(items) > MAX_EVENTS:
        raise RowError(f"the tweet has more than {MAX_EVENTS} events")
    events: dict[str, dict[str, Any]] = {}
    for item in items:
        event = _lower_keys(item, "an event")
        label_id, trigger = event.get("id"), event.get("trigger")
        if not isinstance(label_id, str | int) or not isinstance(trigger, str) or not trigger.strip():
            raise RowError("an event needs an `id` and a `trigger`")
        if str(label_id) in events:
            raise RowError(f'two events have the id "{label_id}"')
        events[str(label_id)] = event
    stated = {name: _stated_span(text, event) for name, event in events.items() if event.get("span") is not None}
    spans = dict(stated)
    for name, event in events.items():
        if name not in stated:
            spans[name] = _found_span(text, tokens, event["trigger"], set(spans.values()))
    return [
        {
            "label_id": name,
            "trigger": text[slice(*spans[name])],
            "span_start": spans[name][0],
            "span_end": spans[name][1],
            "arguments": json.dumps(event["arguments"], ensure_ascii=False) if event.get("arguments") else None,
            **_meaning(text, event, spans[name]),
        }
        for name, event in events.items()
    ]


def _meaning(text: str, event: dict[str, Any], trigger: Span) -> dict[str, Any]:
    """A type of some other scheme is passed over, and the reader gives the event one of its own."""
    kind, status = (name_key(str(event.get(key) or "")) for key in ("type", "status"))
    if kind not in _TYPES:
        return {}
    if status not in ("", *STATUSES):
        raise RowError(f'an event\'s status is "{event["status"]}": choose one of {", ".join(STATUSES)}')
    meaning: dict[str, Any] = {"event_type": _TYPES[kind], "status": status or "reported"}
    if thing := str(event.get("thing") or "").strip():
        spans = [mention.span() for mention in re.finditer(re.escape(thing), text, re.IGNORECASE)]
        if not spans:
            raise RowError(f'the thing "{thing}" is not in the text: copy it as it stands there')
        meaning["thing_start"], meaning["thing_end"] = min(spans, key=lambda span: abs(span[0] - trigger[0]))
    return meaning


def _stated_span(text: str, event: dict[str, Any]) -> Span:
    span, trigger = event["span"], event["trigger"]
    if isinstance(span, list) and len(span) == 2 and all(re.fullmatch(r"\d{1,9}(\.0)?", str(n)) for n in span):
        start, end = (int(float(number)) for number in span)
        if end <= len(text) and text[start:end] == trigger:
            return start, end
    raise RowError(f'the span {span} does not hold the trigger "{trigger}": count characters from 0')


def _found_span(text: str, tokens: list[Any], trigger: str, taken: set[Span]) -> Span:
    """The first mention that no other event has; by preference whole tokens, in the trigger's own case."""
    starts, ends = _token_borders(text, tokens)
    pattern = r"\s*".join(map(re.escape, trigger.split()))

    def is_word(start: int, end: int) -> bool:
        return not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()

    mentions = [
        (not (start in starts and end in ends), text[start:end] != trigger, start, end)
        for start, end in (mention.span() for mention in re.finditer(pattern, text, re.IGNORECASE))
        if (start, end) not in taken and ((start in starts and end in ends) or is_word(start, end))
    ]
    if not mentions:
        raise RowError(f'the trigger "{trigger}" is not in the text, or not as often as it is labelled')
    return min(mentions)[2:]


def _token_borders(text: str, tokens: list[Any]) -> tuple[set[int], set[int]]:
    starts, ends, position = set[int](), set[int](), 0
    for token in map(str, tokens):
        # A token that the tokenizer rewrote is passed over.
        if (start := text.find(token, position)) >= 0:
            position = start + len(token)
            starts.add(start)
            ends.add(position)
    return starts, ends


def _links(relation: dict[str, Any], label_ids: set[str]) -> list[dict[str, str]]:
    relation = _lower_keys(relation, "`causal_relation`")
    pairs = relation.get("pairs") or []
    if not isinstance(pairs, list):
        raise RowError("`pairs` is not a JSON array")
    flag = str(relation.get("relation")).lower()
    if flag == ("false" if pairs else "true"):
        raise RowError(f"`relation` is {flag}, but `pairs` is {'not ' if pairs else ''}empty")
    links: set[tuple[str, str]] = set()
    for item in pairs:
        pair = _lower_keys(item, "a pair")
        cause, effect = str(pair.get("cause")), str(pair.get("effect"))
        for role, label_id in (("CAUSE", cause), ("EFFECT", effect)):
            if label_id not in label_ids:
                raise RowError(f"a pair's {role} is \"{label_id}\", which is none of the tweet's events")
        if cause == effect:
            raise RowError(f'a pair links "{cause}" to itself')
        links.add((cause, effect))
    return [{"cause_label_id": cause, "effect_label_id": effect} for cause, effect in sorted(links)]
