"""A step: one fingerprinted result, and the work that makes it where it is missing."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from ..adapters.lake.fingerprint import fingerprint
from ..adapters.lake.lake import Lake, is_whole, writing
from ..adapters.lake.memo import Memo
from ..adapters.llm.connect import Access


@dataclass(frozen=True, eq=False)
class Step:
    lake: Lake
    stage: str
    # Raise it whenever the same inputs should give another result.
    version: int
    # What the step is about, in the experiment's own names: "corpus harvey". Unique within its stage and partition.
    subject: str
    # All that changes the result, as JSON values under readable names; `knockon plan` names those that moved.
    inputs: Mapping[str, Any]
    # Called with `arguments` and then an empty folder to fill.
    work: Callable[..., None]
    # Plain values and upstream steps, at any depth of tuples, lists, dicts and dataclasses. This is the only
    # statement of order: such a step runs first, its fingerprint is part of this one's, and `work` gets its folder.
    arguments: tuple[Any, ...] = ()
    # Its task's name, such as "train cast, seed 1".
    title: str = ""
    # The file or day that it covers, where steps of one stage and subject fan out. They may share a task.
    partition: str = ""
    # Tables to publish, each from `<table>.parquet` in the folder.
    tables: tuple[str, ...] = ()
    # Constant columns added on publishing, such as a corpus's name, so that experiments can share the files.
    constants: Mapping[str, str] = field(default_factory=dict)
    # Later steps are planned from what it holds, so the plan is drawn again once it is done.
    shapes_plan: bool = False
    # Loads a model with torch, so it has its machine's cores to itself, and a GPU where there is one.
    uses_model: bool = False
    # The LLMs that it asks, which decide its GPUs and whom it takes turns with.
    asks: tuple[Access, ...] = ()
    # The LLM calls that it makes if none is stored, for `knockon plan`.
    calls: int = 0
    # What `work` keeps for later steps of its kind. `knockon prune` spares them as long as it spares the step.
    memos: tuple[Memo, ...] = ()
    # Where it fans out over pairs: a row for each, under its fingerprint `key`. The results are then rows of the
    # first memo, and `work` is given some of the missing items in place of a folder.
    items: pl.DataFrame | None = None

    @cached_property
    def key(self) -> str:
        keys = [need.key for need in self._upstream if isinstance(need, Step)]
        return fingerprint(self.stage, self.version, dict(self.inputs), keys)

    @cached_property
    def upstream(self) -> list["Step"]:
        return list({_step_of(need).key: _step_of(need) for need in self._upstream}.values())

    @cached_property
    def _upstream(self) -> list["Step | Unkeyed"]:
        found: list[Step | Unkeyed] = []
        _substitute(self.arguments, found.append)
        return found

    @cached_property
    def folder(self) -> Path:
        return self.lake.folder(self.stage, self.key) if self.items is None else self.memos[0].folder

    @cached_property
    def missing(self) -> pl.DataFrame:
        """The items that lacked a result when the step was planned."""
        assert self.items is not None
        return self.memos[0].missing(self.items)

    @property
    def done(self) -> bool:
        return is_whole(self.folder) if self.items is None else self.missing.is_empty()

    @property
    def name(self) -> str:
        return self.title or f"{self.stage.replace('_', ' ')}: {self.subject}"

    @property
    def ingredients(self) -> list[tuple[str, Any]]:
        """All that its fingerprint rests on, by name. A space keeps a stage's name apart from the inputs'."""
        keyed = [(f"{need.stage.replace('_', ' ')} ", need.key) for need in self._upstream if isinstance(need, Step)]
        return [*self.inputs.items(), ("version of this stage", self.version), *keyed]

    @property
    def needs_machine(self) -> bool:
        return self.uses_model or any(
            model.spec.kind == "embedded" or (model.spec.kind == "vllm" and not model.spec.gpus) for model in self.asks
        )

    @property
    def vllm_gpus(self) -> int:
        return sum(model.spec.gpus for model in self.asks if model.spec.kind == "vllm")

    @property
    def plain_arguments(self) -> tuple[Any, ...]:
        return _substitute(self.arguments, lambda need: _step_of(need).folder)

    def run(self) -> None:
        make(self.folder, partial(self.work, *self.plain_arguments))


@dataclass(frozen=True)
class Unkeyed:
    """An upstream step that stays out of the fingerprint, because `inputs` names all that is read from it."""

    step: Step


def _step_of(need: Step | Unkeyed) -> Step:
    return need.step if isinstance(need, Unkeyed) else need


def _substitute(value: Any, by: Callable[[Step | Unkeyed], Any]) -> Any:
    if isinstance(value, Step | Unkeyed):
        return by(value)
    if type(value) in (tuple, list):
        return type(value)(_substitute(item, by) for item in value)
    if type(value) is dict:
        return {name: _substitute(item, by) for name, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: _substitute(getattr(value, f.name), by) for f in fields(value) if f.init})
    return value


def with_upstream(steps: Iterable[Step]) -> list[Step]:
    """The steps and all that they rest on, each once and after its upstream. Of two alike, a given one counts."""
    given = {_name(step): step for step in steps}
    found: dict[tuple[str, ...], Step] = {}

    def visit(step: Step) -> None:
        if (name := _name(step)) not in found:
            for need in step.upstream:
                visit(need)
            found[name] = given.get(name, step)

    for step in given.values():
        visit(step)
    return list(found.values())


def _name(step: Step) -> tuple[str, ...]:
    return step.stage, step.subject, step.partition, step.key


def make(folder: Path, work: Callable[[Path], None]) -> None:
    if not is_whole(folder):
        with writing(folder) as unfinished:
            work(unfinished)
