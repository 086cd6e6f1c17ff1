"""What the steps that ask a model about tweets have in common: the model, and their rows in `llm_calls`."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from ..adapters.lake.frames import scan
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access
from ..adapters.llm.identities import Identities
from ..data_contracts.errors import InputError
from ..data_contracts.experiment.experiment import Experiment, suggestion
from ..data_contracts.tables.graphs import LLM_CALLS
from ..data_contracts.tables.labels import CASCADE_PAIRS, LABEL_REQUESTS
from .step import Step

# The stages that ask a model. Each has a table of the same name, with a call_id for each question.
ASKING_STAGES = (LABEL_REQUESTS.name, CASCADE_PAIRS.name)


def live_model(name: str, place: str, experiment: Experiment, identities: Identities) -> Access:
    if name not in experiment.models:
        raise InputError(f"{place}: no model is named {name!r}. {suggestion(name, experiment.models)}")
    spec = experiment.models[name]
    if spec.kind == "recorded":
        raise InputError(f"{place}: {name!r} has recorded chains and generates nothing. Name another model.")
    return Access(spec, identities.of(spec))


def call_steps(steps: Iterable[Step], workspace: Workspace) -> list[Step]:
    """Publish in `llm_calls` the calls behind the labellers and bridges among `steps`, after which they run.

    There is one for each model, because two corpora that share a tweet share its call.
    """
    by_model: dict[str, list[Step]] = {}
    for step in steps:
        if step.stage in ASKING_STAGES:
            by_model.setdefault(step.inputs["model"], []).append(step)
    return [
        Step(
            workspace.lake,
            "tweet_calls",
            version=1,
            subject=asking[0].constants["model"],
            inputs={},
            work=partial(_tabulate, CallStore(workspace.calls), [step.folder for step in asking]),
            needs=tuple(sorted(asking, key=lambda step: step.key)),
            tables=(LLM_CALLS.name,),
            constants={"model": asking[0].constants["model"]},
        )
        for asking in by_model.values()
    ]


def call_ids(folder: Path) -> pl.LazyFrame:
    """Of a result of one of `ASKING_STAGES`."""
    return scan(folder, folder.parent.name).select("call_id")


def _tabulate(store: CallStore, asked: Sequence[Path], folder: Path) -> None:
    calls = store.scan().join(pl.concat(map(call_ids, asked)), on="call_id", how="semi")
    calls.select(LLM_CALLS.schema(without=("model",)).names()).sink_parquet(folder / f"{LLM_CALLS.name}.parquet")
