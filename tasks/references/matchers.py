"""The two matchers, as a step names and calls them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from ...adapters.lake.lake import Lake
from ...adapters.lake.memo import Memo, text_keys
from ...data_contracts.errors import KnockonError
from ...data_contracts.experiment.graphs import Matcher
from ...models.graphs.validity import Match, Reference, fuzzy_matches

# The matcher's weights were fitted to this model's vectors.
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Raise each when the same text should give another result.
_VECTORS_VERSION = 1
_SEMANTIC_VERSION = 4

_EVENTS_AT_ONCE = 50_000
_MATCHES = pl.Schema(
    {"matches": pl.List(pl.Struct({"reference_event": pl.String, "score": pl.Float64, "is_opposite": pl.Boolean}))}
)


@dataclass(frozen=True)
class Fuzzy:
    name = "fuzzy"
    memos = ()

    @property
    def identity(self) -> dict[str, Any]:
        return {"matcher": self.name}

    def match(self, events: Sequence[str], reference: pl.DataFrame) -> dict[str, tuple[Match, ...]]:
        return fuzzy_matches(events, Reference(reference.select("cause", "effect").iter_rows()))


@dataclass(frozen=True)
class Semantic:
    name = "semantic"
    revision: str
    vectors: Memo
    matches: Memo

    @property
    def memos(self) -> tuple[Memo, ...]:
        return self.vectors, self.matches

    @property
    def identity(self) -> dict[str, Any]:
        return {"matcher": [self.name, _VECTORS_VERSION, _SEMANTIC_VERSION], "encoder": [ENCODER, self.revision]}

    def match(self, events: Sequence[str], reference: pl.DataFrame) -> dict[str, tuple[Match, ...]]:
        inputs = pl.DataFrame([text_keys(events), pl.Series("event", events, pl.String)])
        if len(missing := self.matches.missing(inputs)):
            self._add(missing, sorted({*reference["cause"], *reference["effect"]}))
        rows = self.matches.read(inputs, _MATCHES).select("event", "matches").iter_rows()
        return {event: tuple(Match(**match) for match in matches) for event, matches in rows if matches}

    def _add(self, missing: pl.DataFrame, reference_events: list[str]) -> None:
        from ...models.matching.semantic import SemanticMatcher
        from .vectors import StoredVectors

        matcher = SemanticMatcher(reference_events, StoredVectors(ENCODER, self.revision, self.vectors))
        for chunk in missing.iter_slices(_EVENTS_AT_ONCE):
            found = matcher.match(chunk["event"])
            matches = [[asdict(match) for match in found.get(event, ())] for event in chunk["event"]]
            self.matches.add(pl.DataFrame({"matches": matches}, _MATCHES).with_columns(chunk["key"]))


def matcher_for(name: Matcher, lake: Lake, reference_key: str, revision_of: Callable[[str], str]) -> Fuzzy | Semantic:
    """`reference_key` is the fingerprint of the reference that it will be given."""
    if name == "fuzzy":
        return Fuzzy()
    try:
        revision = revision_of(ENCODER)
    except KnockonError as error:
        raise KnockonError(
            f"The semantic matcher needs {ENCODER}, which is neither on this machine nor to be had from the Hugging "
            'Face hub. Try again when the hub can be reached, or set matchers = ["fuzzy"] under [[graphs]].'
        ) from error
    encoder = (ENCODER, revision, _VECTORS_VERSION)
    matches = Memo.of(lake, "event-matches", *encoder, _SEMANTIC_VERSION, reference_key)
    return Semantic(revision, Memo.of(lake, "event-vectors", *encoder), matches)
