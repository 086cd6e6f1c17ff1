"""Notices that a server has another model than the one whose replies are stored under the same name."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

from ...data_contracts.experiment.models import ModelSpec
from ..lake.atomic import write_text
from .backend import ModelUnavailable
from .calls import CallStore
from .journal import storable
from .responses import Listing

_DATE = re.compile(r"[-@]20\d\d-?\d\d-?\d\d$")


@dataclass(frozen=True)
class SwapWatch:
    """Replies are held against replies and listings against listings, since the name asked for may be an alias."""

    spec: ModelSpec
    model_key: str
    store: CallStore

    def check_names(self, stored: Collection[str], answering: str | None = None) -> None:
        """`stored` are the models that the stored replies name, and `answering` is the one that a new reply does."""
        if any(_differ(*names) for names in combinations(stored, 2)):
            raise self._swapped(f"has given replies of several models ({_quoted(stored)})")
        if answering and any(_differ(answering, name) for name in stored):
            raise self._swapped(f"now answers as {answering!r}, and the stored replies came from {_quoted(stored)}")

    def check_listing(self, listing: Listing) -> None:
        """The first one seen is what later ones are held to."""
        own = listing.entry(self.spec.name)
        if not own and len(listing.data) != 1:
            return
        entry = own or listing.data[0]  # llama.cpp answers to any name with the one model that it lists
        path, listed = self.store.folder / "weights" / f"{self.model_key}.txt", storable(entry.root or entry.id)
        before = path.read_bytes().decode(errors="replace") if path.exists() else ""
        if before == listed:
            return
        stored = self.store.served_models(self.model_key)
        if before and stored:
            raise self._swapped(
                f"now lists {listed!r}, and the stored replies came from {before!r}",
                f" If the same weights have only moved, delete {path}.",
            )
        if stored and not own and self.spec.name not in stored:  # its replies name its model, as it lists it
            self.check_names(stored, entry.id)
        if own or not stored:
            write_text(path, listed)

    def _swapped(self, finding: str, more: str = "") -> ModelUnavailable:
        return ModelUnavailable(
            f"The server of {self.spec.name} at {self.spec.base_url} {finding}. Give the model a new `revision` "
            f"to have everything asked again, or serve the earlier one.{more}"
        )


def _differ(one: str, other: str) -> bool:
    """A gateway may name one model with its date or without."""
    one, other = one.casefold(), other.casefold()
    return one not in (other, _DATE.sub("", other)) and other != _DATE.sub("", one)


def _quoted(names: Collection[str]) -> str:
    return ", ".join(map(repr, sorted(names)))
