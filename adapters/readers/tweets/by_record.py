"""Reads any file record by record, into Parquet files that have a text column for each field."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from ..platforms.post import LeftOut, Post, Record, at
from ..scan.columns import Fields, name_key
from ..scan.item import HALF_CHARACTER, NO_VALUE
from .entries import Entry, Opener
from .queries import parquet_files
from .selection import Place, Selection, picked
from .survey import Survey

_BATCH_ROWS = 20_000
_BATCH_CHARACTERS = 50_000_000
_MOST_SHAPES = 1024
# These never hold an object or a list that is worth reading whole.
_SCALARS = {"tweet_id", "text", "title", "posted_at", "clock", "zone", "url", "permalink", "shared", "is_retweet"}


def select_by_record(surveyed: Survey, scratch: Path) -> Selection:
    opener, picker, left_out = Opener(surveyed.fields), _Picker(surveyed.fields), Counter[LeftOut]()

    def entries(counts: Counter[LeftOut]) -> Iterator[Entry]:
        for item in surveyed.scan.items():
            for entry in opener.entries(item):
                if isinstance(entry.content, LeftOut):
                    counts[entry.content] += 1
                else:
                    yield entry

    def locate(ordinals: Iterable[int]) -> Iterator[Place]:
        found = picked(entries(Counter()), ordinals)
        return (Place(ordinal, entry.item.line, entry.item.raw) for ordinal, entry in found)

    schema = dict.fromkeys([*surveyed.fields.usual, "platform", "cells", "fault"], pl.String)
    rows, files = map(picker.row, entries(left_out)), list[Path]()
    while (batch := _batch(rows)) or not files:
        files.append(scratch / f"rows-{len(files)}.parquet")
        pl.from_dicts(batch, schema).write_parquet(files[-1], compression="lz4")
    return Selection(f"FROM {parquet_files(files)}", locate, left_out)


def _batch(rows: Iterator[dict[str, str]]) -> list[dict[str, str]]:
    batch, characters = list[dict[str, str]](), 0
    for row in islice(rows, _BATCH_ROWS):
        batch.append(row)
        if (characters := characters + len(row.get("text", ""))) > _BATCH_CHARACTERS:
            break
    return batch


class _Picker:
    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._paths: dict[tuple[str, ...], list[tuple[str, str]]] = {}

    def row(self, entry: Entry) -> dict[str, str]:
        if isinstance(entry.content, Post):
            row = _of_post(entry.content)
        elif isinstance(entry.content, dict):
            row = self._of_record(entry.content)
        else:
            return {"fault": entry.item.fault or ""}
        try:
            "".join(row.values()).encode()
        except UnicodeEncodeError:
            return {"fault": HALF_CHARACTER}
        return row

    def _of_record(self, record: Record) -> dict[str, str]:
        row: dict[str, str] = {}
        for name, path in self._paths_in(tuple(record)):
            if name not in row and (value := at(record, path)) is not None and (cell := _cell(name, value)):
                row[name] = cell
        if "tweet_id" not in row:
            cells = "\x1f".join(cell for value in record.values() if (cell := _cell("", value)))
            row["cells"] = hashlib.md5(cells.encode(errors="replace"), usedforsecurity=False).hexdigest()
        return row

    def _paths_in(self, keys: tuple[str, ...]) -> list[tuple[str, str]]:
        """Each field with each place in which it may be, the best first."""
        if keys not in self._paths:
            if len(self._paths) > _MOST_SHAPES:
                self._paths.clear()
            spellings = {name_key(key): key for key in sorted(keys, key=len, reverse=True)}
            self._paths[keys] = [
                (name, path)
                for name in self._fields.usual
                for usual in self._fields.names(name)
                if (path := usual if usual.split(".")[0] in keys and "." in usual else None)
                or (path := usual if usual in keys else spellings.get(name_key(usual)))
            ]
        return self._paths[keys]


def _of_post(post: Post) -> dict[str, str]:
    values = {
        "platform": post.platform,
        "tweet_id": post.id,
        "text": post.text,
        "posted_at": post.time,
        "url": post.url,
        "permalink": post.url,
        "author": post.author and f"{post.platform}:{post.author}",
        "is_retweet": post.is_repost,
        "latitude": post.latitude,
        "longitude": post.longitude,
        "place": post.place,
    }
    return {name: cell for name, value in values.items() if (cell := _cell(name, value))}


def _cell(name: str, value: Any) -> str | None:
    if isinstance(value, dict | list):
        is_read = name not in _SCALARS and (value or name in ("events", "tokens", "causal_relation"))
        return json.dumps(value, ensure_ascii=False, default=str) if is_read else None
    text = "" if value is None else str(value)
    if name == "text":
        return text
    return None if (text := text.strip()).lower() in NO_VALUE else text
