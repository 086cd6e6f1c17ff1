"""The keys to read from each JSON tweet. Only these are turned into columns, and each one costs time."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...sql_text import identifier, literal
from ..platforms.post import Record
from ..scan.columns import Fields, name_key
from .fields import ACCOUNT_KEYS, API_KEYS, POSITION_KEYS
from .selection import select_fields

KeyPath = tuple[str, ...]


@dataclass
class _Key:
    # A key that is wanted whole, such as `geo`, is read as text, and its parts are taken from that.
    is_wanted: bool = False
    children: dict[str, "_Key"] = field(default_factory=dict)

    def sql_type(self) -> str:
        parts = (f"{identifier(name)} {key.sql_type()}" for name, key in self.children.items())
        return "VARCHAR" if self.is_wanted else f"STRUCT({', '.join(parts)})"


class Shape:
    def __init__(self, fields: Fields, sample: Sequence[Record]) -> None:
        keys, accounts = {key for record in sample for key in record}, _account_parts(sample)
        self._fields, self._root = fields, _Key()
        self._paths: dict[str, list[KeyPath]] = {name: [] for name in fields.usual}
        is_from_api = "id_str" in keys or "conversation_id" in keys
        read = {*keys, *API_KEYS, *(() if is_from_api else POSITION_KEYS)}
        # Spelling out the same id again from its number costs a tenth of the time.
        self.skips_id = "tweet_id" not in fields.chosen and all(record.get("id_str") for record in sample)
        read -= {"id"} if self.skips_id else set()
        spellings = {name_key(key): key for key in sorted(keys, key=len, reverse=True)}
        for name, paths in self._paths.items():
            for usual in fields.names(name) if name != "shared" else ():
                spelled = usual if usual in keys else spellings.get(name_key(usual))
                key_path = (spelled,) if spelled else tuple(usual.split("."))
                is_account = key_path[0] in ACCOUNT_KEYS and usual not in fields.chosen.values()
                if is_account and not _is_needed(key_path, paths, accounts):
                    continue
                if key_path[0] in read and key_path not in paths and self.add(key_path):
                    paths.append(key_path)

    @property
    def column_types(self) -> dict[str, str]:
        return {name: key.sql_type() for name, key in self._root.children.items()}

    def add(self, key_path: KeyPath) -> bool:
        """False where only its letter case tells a key from one already there, which DuckDB cannot do."""
        key = self._root
        for name in key_path:
            if name not in key.children and name.lower() in map(str.lower, key.children):
                return False
            key = key.children.setdefault(name, _Key())
        key.is_wanted = True
        return True

    @property
    def structure(self) -> str:
        return json.dumps(self._root.sql_type())

    def values(self) -> str:
        """Each field, from a table or a struct named `parsed`."""
        return select_fields(self._fields, {name: self._first(name) for name in self._paths})

    def _first(self, field_name: str) -> list[str]:
        if not (found := [self._value(path) for path in self._paths[field_name]]):
            return []
        values = [value for _, value in found]
        # Each step on these is paid millions of times. Only flat exports write "".
        if field_name in ("tweet_id", "posted_at", "text", "retweeted_text"):
            is_flat = [len(path) == 1 for path in self._paths[field_name]]
            return [f"nullif({v}, '')" if flat else v for v, flat in zip(values, is_flat, strict=True)]
        if field_name == "author":
            return [f"nullif({value}, '')" for value in values]
        cleaned = ", ".join(f"filled({value})" for value in values)
        # The others are mostly null, and one test for that is quicker than one for each path.
        holders = ", ".join(dict.fromkeys(holder for holder, _ in found))
        return [f"CASE WHEN coalesce({holders}) IS NOT NULL THEN coalesce({cleaned}) END"]

    def _value(self, key_path: KeyPath) -> tuple[str, str]:
        """The text column that holds a path, and the path's value."""
        key, holder = self._root, "parsed"
        for depth, name in enumerate(key_path, 1):
            key, holder = key.children[name], f"{holder}.{identifier(name)}"
            if key.is_wanted and (rest := key_path[depth:]):
                part = f"try(json_extract_string({holder}, {literal('/' + '/'.join(rest))}))"
                return holder, f"CASE WHEN starts_with({holder}, '{{') THEN {part} END"
        return holder, holder


def _account_parts(sample: Sequence[Record]) -> dict[str, set[str]]:
    """For each of `ACCOUNT_KEYS` that holds objects, the keys that are filled in all of them."""
    parts: dict[str, set[str]] = {}
    for record in sample:
        for key in ACCOUNT_KEYS:
            if isinstance(account := record.get(key), dict):
                filled = {name for name, value in account.items() if value not in (None, "")}
                parts[key] = parts.get(key, filled) & filled
    return parts


def _is_needed(key_path: KeyPath, earlier: Sequence[KeyPath], accounts: Mapping[str, set[str]]) -> bool:
    """An account's object is large, so only parts of it are read, and none after one that is always there."""
    holder, *part = key_path
    if holder not in accounts:
        return not part
    return bool(part) and not any(path[0] == holder and path[-1] in accounts[holder] for path in earlier)
