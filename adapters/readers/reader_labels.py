"""Joins the project's labels to their texts, which stand in the files of CrisisLex and IDRISI."""

import csv
import html
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...data_contracts.errors import InputError
from ...labels import POSTS, WRITTEN, source_checksums
from ...models.reader.reading import Event, EventPair, Example, Reading, Span
from ..lake.fingerprint import file_sha256

# A text, and the places that IDRISI's annotators marked in it.
_Source = tuple[str, tuple[Span, ...] | None]


def written_examples() -> list[Example]:
    return [_example(row, row["text"], None) for row in _rows(WRITTEN)]


def labelled_examples(folder: Path) -> dict[str, list[Example]]:
    """By disaster. `folder` holds CrisisLex/ and IDRISI/, as `knockon fetch` or `git clone` leaves them."""
    sources: dict[str, _Source] = {}
    for name, checksum in source_checksums().items():
        path = folder / name
        if not path.is_file() or file_sha256(path) != checksum:
            raise InputError(
                f"{path} is missing, or is not the published file. Run: knockon fetch crisislex idrisi --to {folder}"
            )
        for post_id, source in source_posts(path):
            sources.setdefault(post_id, source)
    examples: dict[str, list[Example]] = {}
    for row in _rows(POSTS):
        examples.setdefault(row["disaster"], []).append(_example(row, *sources[row["id"]]))
    return examples


def source_posts(path: Path) -> Iterator[tuple[str, _Source]]:
    """Spans count in the published text, with its HTML entities unescaped."""
    if path.suffix == ".csv":
        _, *rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8")))
        yield from ((row[0].strip("'"), (html.unescape(row[1]), None)) for row in rows)
        return
    for post in _rows(path):
        text, mentions = html.unescape(post["text"]), post.get("location_mentions")
        yield post["tweet_id"], (text, None if mentions is None else _spans(text, mentions))


def _spans(text: str, mentions: list[dict[str, Any]]) -> tuple[Span, ...]:
    """The published offsets are often a few characters out, so each name is looked for near its own."""
    spans: set[Span] = set()
    for mention in mentions:
        name, stated = (
            html.unescape(mention["text"]).strip("# "),
            mention.get("start_offset", mention.get("startIdx", 0)),
        )
        if name and (starts := [at for at in range(len(text)) if text.startswith(name, at)]):
            start = min((abs(at - stated), at) for at in starts)[1]
            spans.add((start, start + len(name)))
    return tuple(sorted(spans))


def _example(row: dict[str, Any], text: str, marked: tuple[Span, ...] | None) -> Example:
    """Where people marked a post's places, theirs count."""
    events = tuple(
        Event((start, end), kind, status, (thing[0], thing[1]) if thing else None)
        for start, end, kind, status, *thing in row.get("events", ())
    )
    places = _pairs(row["places"]) if marked is None and "places" in row else marked
    links = tuple(EventPair(*link) for link in row.get("links", ()))
    reading = Reading(text, events, links, places or ())
    return Example(reading, "events" in row, places is not None, _pairs(row.get("storms", [])))


def _pairs(spans: list[list[int]]) -> tuple[Span, ...]:
    return tuple((start, end) for start, end in spans)


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
