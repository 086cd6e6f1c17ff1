"""What the report holds of each scored corpus: its findings and the posts behind them, for the page to filter."""

import re
from collections.abc import Sequence
from typing import Any

from ...models.masking import masked
from ...models.tweets.place_labels import place_label
from ..warehouse.query import ask
from .coasts import map_around
from .overview import how_sure, overview
from .packing import pack
from .source import Row, Source

MAX_QUOTED_POSTS = 30_000
MAX_CHARACTERS = 1_000
MAX_CHAINS = 30
_WEB_ADDRESS = re.compile(r"https?://\S+", re.I)


def gather_findings(source: Source) -> tuple[list[Row], dict[str, str]]:
    """Each corpus's overview, and the page's blocks."""
    overviews, blocks = [], {}
    for number, corpus in enumerate(source.rows("findings/corpora")):
        held = _held(source, corpus)
        overviews.append(overview(corpus, held))
        blocks[f"findings-{number}"] = pack(held)
    return overviews, blocks


def _held(source: Source, corpus: Row) -> Row:
    name = corpus["corpus"]
    source.answer("findings/claims", name, MAX_CHAINS)
    places = ask(source.connection, source.queries["findings/places"]).named_rows()
    numbers = {place["place"]: number for number, place in enumerate(places)}
    mapped = [place for place in places if place["latitude"] is not None]
    reviews = source.rows("findings/reviews", name)
    volume = source.answer("findings/volume", name).rows
    return {
        "sample_every": corpus["sample_every"],
        "is_tallied": corpus["is_tallied"],
        "classifiers": [
            row | {"how_sure": how_sure(name, row, reviews)} for row in source.rows("findings/classifiers", name)
        ],
        "findings": [_finding(row) for row in source.rows("findings/findings", name)],
        "places": [place | {"label": place_label(place["place"])} for place in places],
        "posts": [
            [second, numbers.get(place), posts, claims, *_quotation(*quoted)]
            for second, place, posts, claims, *quoted in source.answer("findings/posts", name, MAX_QUOTED_POSTS).rows
        ],
        "window_hours": max((hours for _, hours, _ in volume), default=24),
        "volume": [[second, texts] for second, _, texts in volume],
        "gaps": source.rows("findings/gaps", name),
        "map": map_around(mapped) if mapped else None,
    }


def _finding(row: Row) -> Row:
    """Version 0.1.0 named types in the posts' own words, so these are masked too."""
    found = {name: value for name, value in row.items() if value is not None}
    if row["sort"] == "chain":
        where = row["chain_place"] and place_label(row["chain_place"])
        return found | {"events": [_name(event) for event in row["path"].split(" → ")], "where": where}
    types = [masked(name) for name in (row["cause"], row["effect"]) if name is not None]
    events = [_name(name) for name in types]
    if row["cause_name"]:
        events[0] += f" {masked(row['cause_name'])}"
    kept = {name: value for name, value in found.items() if name not in ("cause", "cause_name", "effect")}
    return kept | {"types": types, "events": events, "event_group": row["event_group"]}


def _name(event_type: str) -> str:
    return event_type.replace("_", " ")


def _quotation(text: str | None, url: str | None, things: Sequence[tuple[Any, ...]] | None) -> list[Any]:
    if text is None:
        return []
    text = masked(text)
    # Part of an address or of a phone number can be read as a thing, and only the whole post shows that.
    shown = [thing for thing in things or () if thing[1] in text]
    if len(text) > MAX_CHARACTERS:
        text = f"{text[:MAX_CHARACTERS]}…"
    return [text, url if url and _WEB_ADDRESS.fullmatch(url) else None, shown]
