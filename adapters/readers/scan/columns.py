"""Which of a file's columns holds which of our fields, whatever their letter case and spacing."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from ....data_contracts.errors import InputError
from .files import no_rows


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """`Tweet ID`, `tweet_id` and `tweetId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


@dataclass(frozen=True)
class Fields:
    """What a reader looks for."""

    # Each field's usual column names, the best first.
    usual: Mapping[str, tuple[str, ...]]
    # A file needs one field of each group.
    required: tuple[tuple[str, ...], ...]
    # The fields that `columns` cannot set.
    fixed: tuple[str, ...] = ()
    # The experiment file's `columns`, which replace the usual names. An empty one says that there is none.
    chosen: Mapping[str, str] = field(default_factory=dict)
    # Among files of several kinds, one that lacks a chosen column goes by the usual names.
    mixed_files: bool = False

    def choosing(self, columns: Mapping[str, str], mixed_files: bool = False) -> "Fields":
        settable = [name for name in self.usual if name not in self.fixed]
        for name in columns:
            if name not in settable:
                raise InputError(
                    f'columns: "{name}" is not a field.{_suggestion(name, settable)}'
                    f" Put one of {', '.join(settable)} on the left, and your file's column on the right."
                )
        return replace(self, chosen=dict(columns), mixed_files=mixed_files)

    def names(self, name: str) -> tuple[str, ...]:
        chosen = (self.chosen[name],) if name in self.chosen else ()
        if chosen == ("",):
            return ()
        if chosen and not self.mixed_files:
            return chosen
        taken = {name_key(column) for column in self.chosen.values()}
        return chosen + tuple(usual for usual in self.usual[name] if name_key(usual) not in taken)

    def match(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each field that the header has, the positions of its columns, the best first."""
        positions: dict[str, list[int]] = {}
        for position, column in enumerate(header):
            positions.setdefault(name_key(column), []).append(position)
        found: dict[str, list[int]] = {}
        for name in self.usual:
            for wanted in self.names(name):
                if alike := positions.get(name_key(wanted)):
                    # Of `url` and `__url`, the closer spelling.
                    best = min(alike, key=lambda p: (header[p] != wanted, abs(len(header[p].strip()) - len(wanted))))
                    if best not in found.setdefault(name, []):
                        found[name].append(best)
        return found

    def missing(self, header: Sequence[str]) -> list[str]:
        found = self.match(header)
        absent = [group[0] for group in self.required if not found.keys() & set(group)]
        demanded = [name for name, column in self.chosen.items() if column and not self.mixed_files]
        return absent + [name for name in demanded if name not in found and name not in absent]

    def check(self, path: Path, header: Sequence[str]) -> None:
        """Refuse a header that lacks a field, or gives one twice."""
        named = [column.strip() for column in header if column.strip()]
        if not named:
            raise no_rows(path)
        if missing := self.missing(header):
            name = missing[0]
            listed = ", ".join(column[:40] for column in named[:30]) + (", …" if len(named) > 30 else "")
            has = f"Its columns are: {listed}."
            if self.chosen.get(name):
                wanted = self.chosen[name]
                raise InputError(
                    f'{path}: no column "{wanted}", which `columns` gives for {name}.'
                    f"{_suggestion(wanted, named)} {has} Correct `columns`."
                )
            setting = f', or add columns = {{ {name} = "its name" }} to the experiment file' * (name not in self.fixed)
            raise InputError(f'{path}: no column for {name}. {has} Name one "{name}"{setting}.')
        for name, (best, *_) in self.match(header).items():
            if named.count(header[best].strip()) > 1:
                raise InputError(f'{path}: two columns are named "{header[best]}". Rename the one that is not {name}.')


def _suggestion(name: str, known: Sequence[str]) -> str:
    nearest = difflib.get_close_matches(name, known, n=1)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
