"""The experiment file as a whole, and the rules that span its sections."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ..choices import Device
from .classifiers import SHAPE, ClassifierSpec
from .graphs import GraphsSpec, PairsSpec
from .labels import CascadePairs
from .models import ModelSpec
from .own_types import TypeSpec, check_types
from .references import ReferenceSpec, reference_section
from .section import Names, Section
from .tweets import CorpusSpec

MAX_NAME_LENGTH = 200


def _check_name(name: str) -> str:
    if not name.strip() or not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"a name is 1 to {MAX_NAME_LENGTH} printable characters")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


def _pairs_section(value: Any, info: ValidationInfo) -> PairsSpec | CascadePairs:
    """Chosen here, since a union would report each mistake once for each kind of section."""
    is_bridge = isinstance(value, CascadePairs) or (isinstance(value, dict) and "cascades" in value)
    return (CascadePairs if is_bridge else PairsSpec).model_validate(value, context=info.context)


class Compute(Section):
    workers: int | None = Field(
        default=None, ge=1, le=1024, description="Dask's worker processes. The default is one a core, up to 8."
    )
    scheduler: str | None = Field(
        default=None, description="An existing Dask scheduler's address. The default is `KNOCKON_SCHEDULER`."
    )
    device: Device = Field(
        default="auto", description="Where torch computes. `auto` takes a GPU that works, and `cuda` fails with none."
    )

    @model_validator(mode="after")
    def _one_cluster(self) -> Self:
        if self.workers and self.scheduler:
            raise ValueError("a scheduler brings its own workers. Give workers or scheduler, not both")
        return self


class BudgetSpec(Section):
    """What one run may spend on new LLM calls."""

    calls: int | None = Field(default=None, ge=0, description="The most new LLM calls in one run.")
    tokens: int | None = Field(default=None, ge=0, description="The most tokens, in and out, of those calls.")

    @property
    def is_set(self) -> bool:
        return self.calls is not None or self.tokens is not None


class Experiment(Section):
    name: Name = Field(description="The experiment's identity in the workspace. The default is the file's stem.")
    pairs: dict[Name, Annotated[SerializeAsAny[PairsSpec | CascadePairs], PlainValidator(_pairs_section, Any)]] = {}
    reference: dict[Name, Annotated[SerializeAsAny[ReferenceSpec], PlainValidator(reference_section, Any)]] = {}
    models: dict[Name, ModelSpec] = {}
    crowds: dict[Name, Annotated[Names, Field(min_length=1)]] = Field(
        default={}, description="`NAME = [models]`: models whose graphs are joined."
    )
    graphs: tuple[GraphsSpec, ...] = ()
    corpora: dict[Name, CorpusSpec] = {}
    types: dict[Name, TypeSpec] = {}
    classifiers: dict[Name, ClassifierSpec] = {}
    compute: Compute = Compute()
    budget: BudgetSpec = BudgetSpec()

    def members(self, model_or_crowd: str) -> tuple[str, ...]:
        return self.crowds.get(model_or_crowd, (model_or_crowd,))

    def datasets(self, section: GraphsSpec) -> tuple[str, ...]:
        return tuple(dict.fromkeys(section.pairs or self.pairs))

    @field_validator("models")
    @classmethod
    def _share_each_servers_bound(cls, models: dict[str, ModelSpec]) -> dict[str, ModelSpec]:
        served = sorted((model for model in models.values() if model.server), key=lambda m: -m.max_concurrency)
        least = {model.server: {"max_concurrency": model.max_concurrency} for model in served}
        return {name: model.model_copy(update=least.get(model.server)) for name, model in models.items()}

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        check_types(self.types)
        for name, model in self.models.items():
            _require(model.chains, self.pairs, f"models.{name}.chains", "set of pairs")
        for name, members in self.crowds.items():
            if name in self.models:
                raise ValueError(f"crowds.{name}: a model has this name too. Rename one of them")
            if len(set(members)) < len(members):
                raise ValueError(f"crowds.{name}: a member is listed twice. List each once")
            _require(members, self.models, f"crowds.{name}", "model")
        for number, section in enumerate(self.graphs, start=1):
            self._check_graphs(section, f"[[graphs]] number {number}")
        for name, classifier in self.classifiers.items():
            for key in ("train", "test", "score"):
                _require(getattr(classifier, key), self.corpora, f"classifiers.{name}.{key}", "corpus")
            _require(filter(None, [classifier.llm]), self.models, f"classifiers.{name}.llm", "model")
            if classifier.start:
                self._check_start(classifier, classifier.start, f"classifiers.{name}.start")
        scored = [corpus for classifier in self.classifiers.values() for corpus in classifier.score]
        for name, pairs in self.pairs.items():
            if isinstance(pairs, CascadePairs):
                _require([pairs.cascades], self.corpora, f"pairs.{name}.cascades", "corpus")
                if pairs.cascades not in scored:
                    raise ValueError(
                        f"pairs.{name}.cascades: no classifier scores {pairs.cascades!r}. List it under one's score"
                    )
        return self

    def _check_start(self, classifier: ClassifierSpec, name: str, place: str) -> None:
        _require([name], self.classifiers, place, "classifier")
        start = self.classifiers[name]
        if not start.train or start.start or start.split == "topic":
            raise ValueError(f"{place}: {name!r} must be trained here, with no start and no folds of its own")
        if differs := [key for key in SHAPE if getattr(start, key) != getattr(classifier, key)]:
            raise ValueError(f"{place}: {name!r} has another {differs[0]}. Give both the same")
        if isinstance(start.search, dict) and (moved := start.search.keys() & set(SHAPE)):
            raise ValueError(f"{place}: {name!r} searches for its {min(moved)}. Give both the same")
        if shared := set(start.train) & {*classifier.train, *classifier.test}:
            raise ValueError(f"{place}: {name!r} learns from {min(shared)!r}, on which this one is tested")

    def _check_graphs(self, section: GraphsSpec, place: str) -> None:
        _require(section.models, [*self.models, *self.crowds], place, "model or crowd")
        _require(section.pairs, self.pairs, place, "set of pairs")
        if not self.pairs:
            raise ValueError(f"{place}: there are no pairs to build graphs for. Add a [pairs.NAME] section")
        for name in section.models:
            if section.min_agreement > len(self.members(name)):
                raise ValueError(
                    f"{place}: min_agreement is {section.min_agreement}, more than the members of {name!r}. "
                    "Lower it, or give that model a [[graphs]] section of its own"
                )
            for member in self.members(name):
                recorded = self.models[member].chains
                if recorded and section.method != "chains":
                    raise ValueError(
                        f'{place}: {member!r} has recorded chains and generates nothing. Set method = "chains"'
                    )
                missing = [dataset for dataset in self.datasets(section) if dataset not in recorded]
                if recorded and missing:
                    raise ValueError(
                        f"{place}: {member!r} has no recorded chains for {missing[0]!r}. "
                        f"Add them to [models.{member}.chains], or choose other pairs with the pairs key"
                    )


def suggestion(word: str, known: Collection[str]) -> str:
    if nearest := get_close_matches(word.lower(), list(known), n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(known)}." if known else "Add a section for it."


def _require(names: Iterable[str], known: Collection[str], place: str, kind: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{place}: no {kind} is named {name!r}. {suggestion(name, known)}")
