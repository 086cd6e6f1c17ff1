"""Goes down a corpus's cascades, strongest first, until an LLM has made enough of them into pairs."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake.frames import scan
from ...adapters.llm.calls import CallStore
from ...adapters.llm.connect import Access
from ...adapters.progress import report_warning
from ...adapters.readers.reading import Rejection, Tally
from ...adapters.readers.relations import pair_hash
from ...data_contracts.tables.graphs import PAIRS
from ...data_contracts.tables.labels import CASCADE_PAIRS
from ...models.graphs.graph import Pair
from ...models.graphs.wording import event_key
from ...models.tweets.rewriting import read_pair, rewriting_request
from ...models.tweets.structured import Unusable
from ..asking import Answer, consulting

_CASCADES = "strongest_cascades"
# Bounds what a model that gives nothing usable can cost.
_CASCADES_PER_PAIR = 10


def restate_cascades(model: Access, store: CallStore, limit: int, cascades: Path, folder: Path) -> None:
    strongest = scan(cascades, _CASCADES).head(limit * _CASCADES_PER_PAIR).collect().to_dicts()
    found = _Pairs()

    async def ask_down_the_list() -> None:
        unusable: list[tuple[Answer, str]] = []
        async with consulting({model.identity.name: model}, store) as panel:
            # Only as many at a time as are still wanted, so that no reply goes unused.
            while batch := strongest[len(found.ties) :][: limit - len(found.tally.rows)]:
                answers = await panel.ask_once_each(
                    batch,
                    lambda c: rewriting_request(c["cause"], c["effect"], c["examples"] or ()),
                    lambda _, reply: read_pair(reply),
                )
                for cascade, answer in zip(batch, answers, strict=True):
                    found.add(cascade, answer)
                unusable += [(answer, str(answer.result)) for answer in answers if isinstance(answer.result, Unusable)]
            panel.require_usable(unusable, len(found.ties) - len(unusable))

    asyncio.run(ask_down_the_list())
    total = scan(cascades, _CASCADES).select(pl.len()).collect().item()
    found.tally.sampled_out = total - len(found.ties)
    if len(found.tally.rows) < limit:
        report_warning(
            f"{len(found.ties):,} of {total:,} cascades were tried, and gave {len(found.tally.rows):,} of the "
            f"{limit:,} pairs wanted. {CASCADE_PAIRS.name} says why any was skipped."
        )
    found.tally.reading(PAIRS.schema(without=("dataset",))).write(folder, PAIRS.name)
    ties = pl.DataFrame(found.ties, CASCADE_PAIRS.schema(without=("dataset", "corpus", "model")), orient="row")
    ties.write_parquet(folder / f"{CASCADE_PAIRS.name}.parquet")


@dataclass
class _Pairs:
    """What became of each cascade, strongest first."""

    tally: Tally = field(default_factory=Tally)
    ties: list[tuple[Any, ...]] = field(default_factory=list)
    _ids: dict[tuple[str, str], str] = field(default_factory=dict)

    def add(self, cascade: dict[str, Any], answer: Answer[Pair | Unusable]) -> None:
        rank, cause, effect = len(self.ties) + 1, cascade["cause"], cascade["effect"]
        if isinstance(answer.result, Pair):
            pair_id, problem = self._take(answer.result)
        else:
            pair_id, problem = None, str(answer.result)
            self.tally.rejections.append(Rejection(_CASCADES, rank, problem, f"{cause} → {effect}"))
        self.ties.append((rank, cause, effect, cascade["tweets"], pair_id, answer.call_id, problem))

    def _take(self, pair: Pair) -> tuple[str, str | None]:
        wording = event_key(pair.cause), event_key(pair.effect)
        if wording in self._ids:
            self.tally.duplicates += 1
            return self._ids[wording], "it repeats the pair of a stronger cascade"
        self._ids[wording] = pair_hash(pair.cause, pair.effect)
        self.tally.rows.append((self._ids[wording], pair.cause, pair.effect, "positive"))
        return self._ids[wording], None
