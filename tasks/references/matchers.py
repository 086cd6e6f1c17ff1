"""The ways to judge links by a reference, as a step names and calls them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from ...adapters.lake.lake import Lake
from ...adapters.lake.memo import Memo, text_keys
from ...data_contracts.errors import KnockonError
from ...data_contracts.experiment.graphs import Matcher
from ...models.graphs.graph import Link
from ...models.graphs.validity import Match, Reference, fuzzy_matches
from .sources import PlannedReference

if TYPE_CHECKING:
    from ...models.graphs.verdicts import Judgement, Matches

# The matcher's weights were fitted to this model's vectors.
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Raise each when the same text should give another result.
_VECTORS_VERSION = 1
_SEMANTIC_VERSION = 4
_RETRIEVAL_VERSION = 1

_EVENTS_AT_ONCE = 50_000
_MATCHES = pl.Schema(
    {"matches": pl.List(pl.Struct({"reference_event": pl.String, "score": pl.Float64, "is_opposite": pl.Boolean}))}
)


@dataclass(frozen=True)
class Fuzzy:
    name = "fuzzy"
    memos = ()
    max_steps: int | None = None

    @property
    def identity(self) -> dict[str, Any]:
        return {"matcher": self.name, "max_steps": self.max_steps}

    def match(self, events: Sequence[str], reference: pl.DataFrame) -> dict[str, tuple[Match, ...]]:
        return fuzzy_matches(events, Reference(reference.select("cause", "effect").iter_rows()))


@dataclass(frozen=True)
class Semantic:
    name = "semantic"
    revision: str
    vectors: Memo
    matches: Memo
    max_steps: int | None = None

    @property
    def memos(self) -> tuple[Memo, ...]:
        return self.vectors, self.matches

    @property
    def identity(self) -> dict[str, Any]:
        matcher = [self.name, _VECTORS_VERSION, _SEMANTIC_VERSION]
        return {"matcher": matcher, "encoder": [ENCODER, self.revision], "max_steps": self.max_steps}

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


@dataclass(frozen=True)
class Retrieval:
    """For a mined reference, whose events are too many and too wordy to match apart from their sentences."""

    name = "semantic"
    revision: str
    vectors: Memo
    max_steps: int

    @property
    def memos(self) -> tuple[Memo, ...]:
        return (self.vectors,)

    @property
    def identity(self) -> dict[str, Any]:
        matcher = ["retrieval", _VECTORS_VERSION, _RETRIEVAL_VERSION]
        return {"matcher": matcher, "encoder": [ENCODER, self.revision], "max_steps": self.max_steps}

    def judge(self, links: Sequence[Link], statements: pl.DataFrame) -> tuple["Matches", dict[Link, "Judgement"]]:
        from ...models.mining.judging import judge
        from ...models.mining.retrieval import Row
        from .vectors import StoredVectors

        rows = [Row(*row) for row in statements.select(Row._fields).iter_rows()]
        return judge(links, rows, StoredVectors(ENCODER, self.revision, self.vectors), self.max_steps)


Judge = Fuzzy | Semantic | Retrieval


def stored_vectors(lake: Lake, revision: str) -> Memo:
    return Memo.of(lake, "event-vectors", ENCODER, revision, _VECTORS_VERSION)


def matchers_for(
    names: Sequence[Matcher], lake: Lake, reference: PlannedReference, revision_of: Callable[[str], str]
) -> Iterator[Judge]:
    """The paper's matcher has no sense of direction, so it is never used on a mined reference."""
    if "fuzzy" in names and not reference.is_mined:
        yield Fuzzy(reference.max_steps)
    if not names or ("semantic" not in names and not reference.is_mined):
        return
    try:
        revision = revision_of(ENCODER)
    except KnockonError as error:
        raise KnockonError(
            f"The semantic matcher needs {ENCODER}, which is neither on this machine nor to be had from the Hugging "
            'Face hub. Try again when the hub can be reached, or set matchers = ["fuzzy"] under [[graphs]].'
        ) from error
    encoder = (ENCODER, revision, _VECTORS_VERSION)
    vectors = stored_vectors(lake, revision)
    if reference.is_mined:
        yield Retrieval(revision, vectors, reference.max_steps or 1)
    else:
        matches = Memo.of(lake, "event-matches", *encoder, _SEMANTIC_VERSION, reference.step.key)
        yield Semantic(revision, vectors, matches, reference.max_steps)
