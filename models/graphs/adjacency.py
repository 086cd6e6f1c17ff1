"""Reads the links of an adjacency list: tuples, arrows, tables or JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ..llm import Reply
from .debris import ARROW, LIST_MARK, MAX_EVENT_CHARACTERS, event_in, is_talk, runs_of_steps
from .graph import Link, Pair
from .replies import answer_of, is_cut_off
from .wording import event_key, spell_endpoint

# One level of brackets may stand inside a tuple, as in "(CO2 (carbon dioxide), warming)".
_TUPLE = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)|\[(?!\s*\()([^][]*)\]")
_COMMA = re.compile(r"(?!(?<=\d),\d{3}\b),(?![^()]*\))")
_QUOTED_PAIR = re.compile(r"""\s*(["'])(.+?)\1\s*,\s*(["'])(.+)\3\s*""")
_COLUMN_NAMES = {("cause", "effect"), ("from", "to"), ("source", "target")}


def read_links(reply: Reply, pair: Pair) -> list[Link]:
    """The (cause, effect) links of a reply in the order given, less the one that a cut may have damaged."""
    answer = answer_of(reply)
    readings = _in_json(answer) or [
        options for line in _whole_lines(answer, is_cut_off(reply), pair) for options in _in_line(line, pair)
    ]
    readings = [[(event_in(a, pair), event_in(b, pair)) for a, b in options] for options in readings]

    # Where commas leave a choice, the right cut gives events that the pair or other links name too.
    named = Counter(event_key(event) for options in readings for link in options for event in link)
    named.update({event_key(pair.cause): len(readings), event_key(pair.effect): len(readings)})

    def plausibility(link: Link) -> tuple[int, bool]:
        return sum(named[event_key(event)] for event in link), not link[1].startswith(("and ", "or "))

    links = [max(options, key=plausibility) for options in readings if options]
    return [
        (_fill_placeholder(cause, pair), _fill_placeholder(effect, pair))
        for cause, effect in links
        if cause and effect and (cause.lower(), effect.lower()) not in _COLUMN_NAMES
    ]


def _fill_placeholder(event: str, pair: Pair) -> str:
    return spell_endpoint(event, pair) if event_key(event) in ("initialcause", "finaleffect") else event


def _whole_lines(answer: str, cut_off: bool, pair: Pair) -> list[str]:
    *lines, last = answer.split("\n")
    if cut_off and not event_key(last).endswith(event_key(pair.effect)):
        # Of a line that was cut, only closed tuples are whole.
        last = "" if ARROW.search(last) else last[: max(last.rfind(")"), last.rfind("]")) + 1]
    return [*lines, last]


def _in_line(line: str, pair: Pair) -> Iterator[list[Link]]:
    """For each link of a line, the ways in which it can be read."""
    line = LIST_MARK.sub("", line.replace("**", "").strip())
    if ARROW.search(line):
        for statement in line.split(";"):
            yield from _along_arrows(statement, pair)
    elif line.startswith("|"):
        cells = [cell for cell in line.strip("|").split("|") if not cell.strip().isdigit()]
        if len(cells) > 1:
            yield [(cells[0], cells[1])]
    elif not _is_prose(line):
        for found in _TUPLE.finditer(line):
            yield from _in_tuple(found[1] or found[2] or "", pair)
    elif ": " in line and not is_talk(line, pair):
        cause, effects = line.split(": ", 1)
        if event_in(f"{cause}:", pair):
            yield from ([(cause, effect)] for effect in _listed(effects, pair))


def _is_prose(line: str) -> bool:
    """Whether a line is something else than tuples, which only a label may precede."""
    return not re.match(r"\W*[(\[]|[^()]{0,80}:\s*\(", line)


def _along_arrows(statement: str, pair: Pair) -> Iterator[list[Link]]:
    texts = ARROW.split(statement)
    if len(texts) == 2 and re.fullmatch(r"[\[{].*[\]}],?", texts[1].strip()):
        yield from ([(texts[0], effect)] for effect in _listed(texts[1], pair))
        return
    # In "a -> b, b -> c" the comma parts two links, which shows in an event that was named before.
    named = {event_key(pair.cause), event_key(texts[0])}
    for position in range(1, len(texts) - 1):
        effect, _, cause = texts[position].rpartition(", ")
        named.add(event_key(effect or cause))
        if effect and event_key(cause) in named:
            texts[position] = f"{effect}\n{cause}"
    for run in runs_of_steps(texts, pair):
        yield from ([(cause.event, effect.event)] for cause, effect in pairwise(run))


def _listed(text: str, pair: Pair) -> list[str]:
    text = text.strip(" []{},")
    if event_key(text) == event_key(pair.effect) or len(text) > 10 * MAX_EVENT_CHARACTERS:
        return [text]
    return _COMMA.split(text)


def _in_tuple(inside: str, pair: Pair) -> Iterator[list[Link]]:
    if len(inside) > 2 * MAX_EVENT_CHARACTERS:
        return
    if quoted := _QUOTED_PAIR.fullmatch(inside):
        yield [(quoted[2], quoted[4])]
    elif ARROW.search(inside):
        yield from _along_arrows(inside, pair)
    else:
        yield [(inside[: comma.start()], inside[comma.end() :]) for comma in _COMMA.finditer(inside)]


def _in_json(answer: str) -> list[list[Link]]:
    start = re.search(r"^[ \t]*([\[{])", answer, re.MULTILINE)
    try:
        value = json.JSONDecoder().raw_decode(answer, start.start(1))[0] if start else None
        # A flat list is one tuple of many, which are read line by line.
        flat = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return [] if flat else [[link] for link in _json_links(value)]
    except (ValueError, RecursionError):
        return []


def _json_links(value: Any) -> Iterator[Link]:
    match value:
        case (
            [str(cause), str(effect)]
            | {"cause": str(cause), "effect": str(effect)}
            | {"from": str(cause), "to": str(effect)}
            | {"source": str(cause), "target": str(effect)}
        ) if "edges" not in value:
            yield cause, effect
        case list():
            for item in value:
                yield from _json_links(item)
        case {"edges": edges}:
            yield from _json_links(edges)
        case dict():
            for cause, effects in value.items():
                if isinstance(effects, list) and all(isinstance(effect, str) for effect in effects):
                    yield from ((cause, effect) for effect in effects)
                else:
                    yield from _json_links(effects)
