"""Pairs, references and recorded chains. They are read while planning, since the plan goes pair by pair."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.fingerprint import file_fingerprint, fingerprint
from ...adapters.lake.frames import scan
from ...adapters.lake.lake import Lake
from ...adapters.readers.chains import read_chains
from ...adapters.readers.pairs import read_pairs
from ...adapters.readers.reading import Reading
from ...adapters.readers.reference import distinct_edges, read_reference
from ...data_contracts.errors import InputError
from ...data_contracts.experiment.graphs import PairsSpec
from ...data_contracts.experiment.section import Source
from ...data_contracts.tables.graphs import PAIRS
from ...data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ...data_contracts.tables.validity import REFERENCE_PAIRS, REFERENCE_STATEMENTS
from ...models.graphs.graph import Chain, Draft, Pair
from ..step import Step

_VERSION = 2
_ACCOUNTS = (REJECTED_ROWS.name, SOURCE_ROWS.name)
_NOT_RECORDED = Draft(())
NOT_RECORDED_KEY = fingerprint(drafts.as_json(_NOT_RECORDED))


@dataclass(frozen=True)
class Ingested:
    step: Step
    rows: pl.LazyFrame


def ingest_pairs(lake: Lake, name: str, spec: PairsSpec) -> Ingested:
    read = partial(read_pairs, spec.path, spec.columns, spec.limit)
    settings = {"columns": spec.columns, "limit": spec.limit}
    return _ingest(lake, PAIRS.name, read, spec.path, settings, {"source": f"pairs.{name}", "dataset": name})


def ingest_reference(lake: Lake, name: str, spec: Source) -> Ingested:
    labels = {"source": f"reference.{name}", "reference": name}
    read = partial(read_reference, spec.path, spec.columns)
    settings = {"columns": spec.columns}
    ingested = _ingest(lake, REFERENCE_STATEMENTS.name, read, spec.path, settings, labels, REFERENCE_PAIRS.name)
    step = ingested.step
    step = replace(step, work=partial(_with_edges, step.work), tables=(REFERENCE_PAIRS.name, *step.tables))
    return replace(ingested, step=step)


def ingest_recorded(lake: Lake, model: str, dataset: str, paths: Sequence[Path]) -> Ingested:
    labels = {"source": f"models.{model}.chains.{dataset}"}
    ingested = _ingest(lake, drafts.STAGE, partial(_read_drafts, paths), paths, {}, labels, "recorded_chains")
    return replace(ingested, step=replace(ingested.step, tables=_ACCOUNTS))


def _ingest(
    lake: Lake,
    table: str,
    read: Callable[[], Reading],
    paths: Sequence[Path],
    settings: Mapping[str, Any],
    labels: Mapping[str, str],
    stage: str | None = None,
) -> Ingested:
    step = Step(
        lake,
        stage or table,
        _VERSION,
        subject=labels["source"],
        inputs={"files": [(path.name, file_fingerprint(path)) for path in paths], **settings},
        work=lambda folder: read().write(folder, table),
        tables=(table, *_ACCOUNTS),
        constants=labels,
    )
    if step.done:
        return Ingested(step, scan(step.folder, table))
    reading = read()
    return Ingested(replace(step, work=partial(reading.write, table_name=table)), reading.rows.lazy())


def _with_edges(write_statements: Callable[[Path], None], folder: Path) -> None:
    write_statements(folder)
    edges = distinct_edges(scan(folder, REFERENCE_STATEMENTS.name).collect())
    edges.write_parquet(folder / f"{REFERENCE_PAIRS.name}.parquet")


def _read_drafts(paths: Sequence[Path]) -> Reading:
    reading = read_chains(paths)
    rows = [(NOT_RECORDED_KEY, drafts.as_json(_NOT_RECORDED), [], None, None, None)]
    for pair_id, cause, effect, chains in reading.rows.select("pair_id", "cause", "effect", "chains").rows():
        draft = Draft(tuple(Chain(tuple(events), (drafts.UNNAMED,) * (len(events) - 1)) for events in chains))
        text = drafts.as_json(draft if chains else _NOT_RECORDED)
        rows.append((fingerprint(text), text, [], pair_id, cause, effect))
    schema = {**drafts.SCHEMA, "pair_id": pl.String, "cause": pl.String, "effect": pl.String}
    return replace(reading, rows=pl.DataFrame(rows, schema, orient="row"))


def recorded_keys(recorded: Ingested, pairs: Mapping[str, Pair]) -> dict[str, str]:
    """Each pair's draft, found by the pair's id or else by its words."""
    rows = recorded.rows.drop_nulls("pair_id").select("pair_id", "cause", "effect", "key").collect().rows()
    by_id = {pair_id: (_words(cause, effect), key) for pair_id, cause, effect, key in rows}
    by_words = dict(reversed(by_id.values()))
    keys: dict[str, str] = {}
    for pair_id, pair in pairs.items():
        words = _words(pair.cause, pair.effect)
        recorded_words, key = by_id.get(pair_id, (None, by_words.get(words, NOT_RECORDED_KEY)))
        if recorded_words not in (None, words):
            raise InputError(
                f"{recorded.step.subject}: the id {pair_id!r} stands for {' → '.join(recorded_words or ())!r} here "
                f"and for {pair.cause + ' → ' + pair.effect!r} in the pairs. Name the chains of these pairs."
            )
        keys[pair_id] = key
    return keys


def _words(cause: str | None, effect: str | None) -> tuple[str, str] | None:
    if cause is None or effect is None:
        return None
    return " ".join(cause.casefold().split()), " ".join(effect.casefold().split())
