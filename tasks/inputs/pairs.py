"""Pairs, references and recorded chains. They are read while planning, since the plan goes pair by pair."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.frames import read
from ...adapters.lake.lake import Lake
from ...adapters.lake.user_files import user_files
from ...adapters.readers.chains import read_chains
from ...adapters.readers.pairs import read_pairs
from ...adapters.readers.reading import Reading
from ...adapters.readers.reference import distinct_edges, read_reference
from ...data_contracts.errors import InputError
from ...data_contracts.experiment.graphs import PairsSpec
from ...data_contracts.experiment.section import Source
from ...data_contracts.tables.catalog import INPUT_TABLES
from ...data_contracts.tables.graphs import PAIRS
from ...data_contracts.tables.validity import REFERENCE_PAIRS, REFERENCE_STATEMENTS
from ...models.graphs.graph import Chain, Draft
from ..step import Step

_VERSION = 4
_NOT_RECORDED = Draft(())
NOT_RECORDED_KEY = fingerprint(drafts.as_json(_NOT_RECORDED))


@dataclass(frozen=True)
class Ingested:
    step: Step
    rows: pl.DataFrame


def ingest_pairs(lake: Lake, name: str, spec: PairsSpec) -> Ingested:
    settings, constants = {"columns": spec.columns, "limit": spec.limit}, {"source": f"pairs.{name}", "dataset": name}
    step = _step(lake, PAIRS.name, spec.path, settings, constants, PAIRS.name)
    return _ingested(step, PAIRS.name, partial(read_pairs, spec.path, spec.columns, spec.limit))


def ingest_reference(lake: Lake, name: str, spec: Source) -> Step:
    constants = {"source": f"reference.{name}", "reference": name}
    tables = (REFERENCE_PAIRS.name, REFERENCE_STATEMENTS.name)
    step = _step(lake, REFERENCE_PAIRS.name, spec.path, {"columns": spec.columns}, constants, *tables)
    if step.done:
        return step
    return replace(step, work=store_reference, arguments=(read_reference(spec.path, spec.columns),))


def ingest_recorded(lake: Lake, model: str, dataset: str, paths: Sequence[Path]) -> Ingested:
    step = _step(lake, "recorded_chains", paths, {}, {"source": f"models.{model}.chains.{dataset}"})
    return _ingested(step, drafts.STAGE, partial(_read_drafts, paths))


def _step(
    lake: Lake,
    stage: str,
    paths: Sequence[Path],
    settings: Mapping[str, Any],
    constants: Mapping[str, str],
    *tables: str,
) -> Step:
    return Step(
        lake,
        stage,
        _VERSION,
        subject=constants["source"],
        title=f"read {constants['source']}",
        inputs={"files": [(path.name, user_files(lake).fingerprint(path)) for path in paths], **settings},
        work=store_rows,
        tables=(*tables, *INPUT_TABLES),
        constants=constants,
    )


def _ingested(step: Step, table: str, read_files: Callable[[], Reading]) -> Ingested:
    if step.done:
        return Ingested(step, read(step.folder, table))
    reading = read_files()
    return Ingested(replace(step, arguments=(reading, table)), reading.rows)


def store_rows(reading: Reading, table: str, folder: Path) -> None:
    reading.write(folder, table)


def store_reference(reading: Reading, folder: Path) -> None:
    reading.write(folder, REFERENCE_STATEMENTS.name)
    distinct_edges(reading.rows).write_parquet(folder / f"{REFERENCE_PAIRS.name}.parquet")


def _read_drafts(paths: Sequence[Path]) -> Reading:
    reading = read_chains(paths)
    rows = [(NOT_RECORDED_KEY, drafts.as_json(_NOT_RECORDED), [], None, None, None)]
    for pair_id, cause, effect, chains in reading.rows.select("pair_id", "cause", "effect", "chains").rows():
        draft = Draft(tuple(Chain(tuple(events), (drafts.UNNAMED,) * (len(events) - 1)) for events in chains))
        text = drafts.as_json(draft if chains else _NOT_RECORDED)
        rows.append((fingerprint(text), text, [], pair_id, cause, effect))
    schema = {"key": pl.String, **drafts.SCHEMA, "pair_id": pl.String, "cause": pl.String, "effect": pl.String}
    return replace(reading, rows=pl.DataFrame(rows, schema, orient="row"))


def recorded_keys(recorded: Ingested, pairs: Ingested) -> list[str]:
    """Each pair's draft, found by the pair's id or else by its words."""
    rows = recorded.rows.drop_nulls("pair_id").select("pair_id", "cause", "effect", "key").rows()
    by_id = {pair_id: (_words(cause, effect), key) for pair_id, cause, effect, key in rows}
    by_words = dict(reversed(by_id.values()))
    keys = []
    for pair_id, cause, effect in pairs.rows.select("pair_id", "cause", "effect").iter_rows():
        words = _words(cause, effect)
        recorded_words, key = by_id.get(pair_id, (None, by_words.get(words, NOT_RECORDED_KEY)))
        if recorded_words not in (None, words):
            raise InputError(
                f"{recorded.step.subject}: the id {pair_id!r} stands for {' → '.join(recorded_words or ())!r} here "
                f"and for {cause + ' → ' + effect!r} in the pairs. Name the chains of these pairs."
            )
        keys.append(key)
    return keys


def _words(cause: str | None, effect: str | None) -> tuple[str, str] | None:
    if cause is None or effect is None:
        return None
    return " ".join(cause.casefold().split()), " ".join(effect.casefold().split())
