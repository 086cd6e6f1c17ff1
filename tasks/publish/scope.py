"""What an audit has to look at: the parts that came or went since the last published run, and what they bear on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import duckdb

from ...adapters.lake.records import Part
from ...adapters.warehouse.statements import select_parts
from ...data_contracts.tables.catalog import TABLES
from ...data_contracts.tables.tweets import TWEET_ID

_TABLE = re.compile(r"\b(?:FROM|JOIN)\s+(?:main\.)?(\w+)")
_PER_TWEET = {table.name for table in TABLES.values() if table.key and TWEET_ID.name in table.schema()}


def tables_in(query: str) -> set[str]:
    return set(_TABLE.findall(query)) & TABLES.keys()


@dataclass
class Scope:
    connection: duckdb.DuckDBPyConnection
    root: Path
    parts: Sequence[Part]
    # Those that passed an audit together, whether or not they are still among `parts`.
    audited: Sequence[Part]
    _parts_at_stake: dict[str, list[Part]] = field(default_factory=dict)

    @cached_property
    def added(self) -> list[Part]:
        return without(self.parts, self.audited)

    @cached_property
    def removed(self) -> list[Part]:
        return without(self.audited, self.parts)

    def select(self, table: str, parts: Iterable[Part], with_part_id: bool = False) -> str:
        return select_parts(TABLES[table], [part for part in parts if part.table == table], self.root, with_part_id)

    def over(self, query: str, parts: Sequence[Part]) -> str:
        """The query, with its tables made of these parts."""
        return _with(query, {table: self.select(table, parts) for table in tables_in(query)})

    def repeated_keys(self, table: str) -> str:
        """A query for the keys that occur twice. Only a new row can have made one."""
        rows = self.select(table, self._at_stake(table))
        return f"SELECT {_key(table)} FROM ({rows}) GROUP BY ALL HAVING count(*) > 1"

    def narrowed(self, table: str, check: str) -> str | None:
        """A check of `table`, over no more rows than can have come to break it. None if no row can.

        A check of a table that has a `tweet_id` judges each tweet by itself, so it may be shown some tweets only.
        Where it needs to see them all, it names the table as `main.TABLE`.
        """
        tables = tables_in(check)
        changed = tables & {part.table for part in (*self.added, *self.removed)}
        if not changed:
            return None
        by_tweet = {table, *changed} <= _PER_TWEET and self._has_touched_tweets
        rows = {name: self.select(name, self.parts) for name in tables}
        whole = {f"whole_{name}": rows[name] for name in re.findall(r"\bmain\.(\w+)", check) if name in rows}
        if by_tweet:
            rows |= {name: self._touched_rows(name) for name in tables & _PER_TWEET}
        return _with(re.sub(r"\bmain\.", "whole_", check), whole | rows)

    @cached_property
    def _has_touched_tweets(self) -> bool:
        """Lists the tweets with a row that came or went, unless a new corpus or classifier may bear on the others."""
        came, went = ([part for part in parts if part.table in _PER_TWEET] for parts in (self.added, self.removed))
        if not _groups(came) <= _groups(self.audited):
            return False
        ids = " UNION ".join(f"SELECT tweet_id FROM ({self.select(name, came + went)})" for name in _PER_TWEET)
        self.connection.execute(f"CREATE TABLE touched AS {ids}")
        return True

    def _touched_rows(self, table: str) -> str:
        return f"FROM ({self.select(table, self._at_stake(table))}) SEMI JOIN touched USING (tweet_id)"

    def _at_stake(self, table: str) -> list[Part]:
        """The new parts, and the old ones that share a key with them or hold a touched tweet. One scan finds both."""
        if table not in self._parts_at_stake:
            kept = without((part for part in self.parts if part.table == table), self.added)
            test = f"hash({_key(table)}) IN (SELECT hash({_key(table)}) FROM ({self.select(table, self.added)}))"
            if kept and table in _PER_TWEET and self._has_touched_tweets:
                test += " OR tweet_id IN (FROM touched)"
            query = f"SELECT DISTINCT part_id FROM ({self.select(table, kept, with_part_id=True)}) WHERE {test}"
            found = {part_id for (part_id,) in self.connection.execute(query).fetchall()} if kept else set()
            self._parts_at_stake[table] = [*self.added, *(part for part in kept if part.id in found)]
        return self._parts_at_stake[table]


def _key(table: str) -> str:
    return ", ".join(f'"{column}"' for column in TABLES[table].key)


def without(parts: Iterable[Part], others: Iterable[Part]) -> list[Part]:
    known = {(part.path, _group(part)) for part in others}
    return [part for part in parts if (part.path, _group(part)) not in known]


def _group(part: Part) -> tuple[str, frozenset[tuple[str, str]]]:
    return part.table, frozenset(part.labels.items())


def _groups(parts: Iterable[Part]) -> set[tuple[str, frozenset[tuple[str, str]]]]:
    return set(map(_group, parts))


def _with(query: str, tables: dict[str, str]) -> str:
    named = ", ".join(f"{name} AS NOT MATERIALIZED ({rows})" for name, rows in tables.items())
    return f"WITH {named} FROM (\n{query}\n)"
