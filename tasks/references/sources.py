"""A reference's steps, from a table of edges or from documents."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.frames import read
from ...adapters.lake.memo import Memo
from ...adapters.lake.user_files import user_files
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.calls import CallStore
from ...adapters.llm.connect import Access
from ...adapters.readers.documents.blocks import documents_among
from ...adapters.readers.hazard_profiles import is_hazard_profiles
from ...data_contracts.experiment.references import MinedSpec, ReferenceSpec
from ...data_contracts.tables.catalog import INPUT_TABLES
from ...data_contracts.tables.validity import REFERENCE_PAIRS, REFERENCE_STATEMENTS
from ...models.mining.asking import mining_request
from ...models.mining.statements import ENCODER_REVISION, READY_WEIGHTS
from ..inputs.names import short_names
from ..inputs.pairs import ingest_reference
from ..step import Step
from .mining import (
    REQUESTS,
    SENTENCES,
    STATEMENTS,
    ask_for_statements,
    gather_reference,
    mine_document,
    sentence_rows,
    split_document,
)

_VERSION = 1


@dataclass(frozen=True)
class PlannedReference:
    # Its folder has `reference_pairs` and `reference_statements`.
    step: Step
    is_mined: bool
    max_steps: int | None


def plan_reference(workspace: Workspace, name: str, spec: ReferenceSpec, model: Access | None) -> PlannedReference:
    """`model` is the one that the section names."""
    if isinstance(spec, MinedSpec):
        return PlannedReference(_mined(workspace, name, spec, model), True, spec.max_steps)
    step = ingest_reference(workspace.lake, name, spec)
    # They are dense: most of their links have a path back.
    return PlannedReference(step, False, spec.max_steps or (1 if any(map(is_hazard_profiles, spec.path)) else None))


def _mined(workspace: Workspace, name: str, spec: MinedSpec, model: Access | None) -> Step:
    lake, paths = workspace.lake, documents_among(spec.documents)
    step, names = partial(Step, lake, version=_VERSION, subject=f"reference.{name}"), short_names(paths)
    documents = {
        file.path: step(
            SENTENCES,
            inputs={"document": [file.fingerprint, file.path.suffix.lower()]},
            work=split_document,
            arguments=(file,),
            title=f"split {name} into sentences",
            partition=names[file.path],
        )
        for file in map(user_files(lake).seen, paths)
    }
    if model:
        mined = [_asking(workspace, name, spec, model, documents)]
    else:
        miner = {"miner": [user_files(lake).fingerprint(READY_WEIGHTS), ENCODER_REVISION]}
        mining = partial(step, STATEMENTS, inputs=miner, work=mine_document, title=f"mine {name}", uses_model=True)
        mined = [mining(arguments=(document,), partition=document.partition) for document in documents.values()]
    return step(
        "mined_reference",
        inputs={"documents": [*names.values()]},
        work=gather_reference,
        arguments=({document.partition: document for document in documents.values()}, mined),
        title=f"gather the statements of {name}",
        tables=(REFERENCE_PAIRS.name, REFERENCE_STATEMENTS.name, *INPUT_TABLES),
        constants={"source": f"reference.{name}", "reference": name},
    )


def _asking(workspace: Workspace, name: str, spec: MinedSpec, model: Access, documents: dict[Path, Step]) -> Step:
    inputs = {"model": model.identity.key, "prompt": fingerprint(repr(mining_request("")))}
    memo = Memo.of(workspace.lake, "statements", _VERSION, inputs)
    # Read here if need be, so that a plan can tell what a run will cost.
    sentences = (read(step.folder, SENTENCES) if step.done else sentence_rows(path) for path, step in documents.items())
    return Step(
        workspace.lake,
        REQUESTS,
        _VERSION,
        subject=f"reference.{name}",
        inputs=inputs,
        work=ask_for_statements,
        arguments=(model, CallStore(workspace.calls), memo, list(documents.values())),
        title=f"mine {name} with {spec.model}",
        constants={"model": str(spec.model)},
        asks=(model,),
        calls=len(memo.missing(pl.concat(rows.drop_nulls("plain").select("key") for rows in sentences))),
        memos=(memo,),
    )
