"""What the steps that ask a model about posts or sentences have in common: the model, and their rows in `llm_calls`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from ..adapters.lake.frames import scan
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access
from ..adapters.llm.identities import Identities
from ..data_contracts.errors import InputError
from ..data_contracts.experiment.experiment import Experiment, suggestion
from ..data_contracts.experiment.references import MinedSpec
from ..data_contracts.tables.classifiers import CLASSIFIER_REQUESTS
from ..data_contracts.tables.graphs import LLM_CALLS
from ..data_contracts.tables.labels import CASCADE_PAIRS, LABEL_REQUESTS
from .step import Step

# Each has a table of the same name, with a call_id for each question.
ASKING_STAGES = (LABEL_REQUESTS.name, CASCADE_PAIRS.name, "statement_requests", CLASSIFIER_REQUESTS.name)
STAGE = "tweet_calls"


def live_model(name: str, place: str, experiment: Experiment, identities: Identities) -> Access:
    if name not in experiment.models:
        raise InputError(f"{place}: no model is named {name!r}. {suggestion(name, experiment.models)}")
    spec = experiment.models[name]
    if spec.kind == "recorded":
        raise InputError(f"{place}: {name!r} has recorded chains and generates nothing. Name another model.")
    return Access(spec, identities.of(spec))


def mining_model(name: str, experiment: Experiment, identities: Identities) -> Access | None:
    spec = experiment.reference[name]
    if isinstance(spec, MinedSpec) and spec.model:
        return live_model(spec.model, f"reference.{name}.model", experiment, identities)
    return None


def call_steps(steps: Iterable[Step], workspace: Workspace) -> list[Step]:
    """Publish in `llm_calls` the calls behind the labellers, classifiers, bridges and miners among `steps`.

    There is one for each model, because two corpora that share a tweet share its call.
    """
    by_model: dict[str, list[Step]] = {}
    for step in steps:
        if step.stage in ASKING_STAGES:
            by_model.setdefault(step.inputs["model"], []).append(step)
    return [
        Step(
            workspace.lake,
            STAGE,
            version=1,
            subject=asking[0].constants["model"],
            title=f"tabulate the calls to {asking[0].constants['model']} about texts",
            inputs={},
            work=tabulate_calls,
            arguments=(CallStore(workspace.calls), model_key, sorted(asking, key=lambda step: step.key)),
            tables=(LLM_CALLS.name,),
            constants={"model": asking[0].constants["model"]},
        )
        for model_key, asking in by_model.items()
    ]


def tabulate_calls(store: CallStore, model_key: str, asked: Sequence[Path], folder: Path) -> None:
    write_calls(store, model_key, pl.concat(scan(one, one.parent.name).select("call_id") for one in asked), folder)


def write_calls(store: CallStore, model_key: str, call_ids: pl.LazyFrame, folder: Path) -> None:
    calls = store.scan(model_key).join(call_ids, on="call_id", how="semi")
    calls.select(LLM_CALLS.schema(without=("model",)).names()).sink_parquet(folder / f"{LLM_CALLS.name}.parquet")
