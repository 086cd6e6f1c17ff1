"""The experiment file's reference, from its contracts."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ...data_contracts.experiment.classifiers import KINDS, ClassifierSpec, Settings
from ...data_contracts.experiment.experiment import BudgetSpec, Compute, Experiment
from ...data_contracts.experiment.graphs import GraphsSpec, PairsSpec
from ...data_contracts.experiment.labels import CascadePairs, LabellerSpec
from ...data_contracts.experiment.methods import Prompts
from ...data_contracts.experiment.models import ModelSpec
from ...data_contracts.experiment.own_types import TypeSpec
from ...data_contracts.experiment.references import CuratedSpec, MinedSpec
from ...data_contracts.experiment.tweets import CorpusSpec

SECTIONS: dict[str, type[BaseModel]] = {
    "The top level": Experiment,
    "`[corpora.NAME]`": CorpusSpec,
    "`[corpora.NAME.labeller]`": LabellerSpec,
    "`[types.NAME]`": TypeSpec,
    "`[classifiers.NAME]`": ClassifierSpec,
    "`[pairs.NAME]`": PairsSpec,
    "`[pairs.NAME]`, from cascades": CascadePairs,
    "`[reference.NAME]`": CuratedSpec,
    "`[reference.NAME]`, from documents": MinedSpec,
    "`[models.NAME]`": ModelSpec,
    "`[[graphs]]`": GraphsSpec,
    "`[graphs.prompts]`": Prompts,
    "`[compute]`": Compute,
    "`[budget]`": BudgetSpec,
}
_BOUNDS = {"ge": "from", "gt": "above", "le": "to", "lt": "below"}


def settings_reference() -> Iterator[str]:
    for title, section in SECTIONS.items():
        yield from ("", f"## {title}", "", "| key | default | values | meaning |", "|---|---|---|---|")
        for key, field in section.model_fields.items():
            if field.description:
                default = "" if field.is_required() else _toml(field.get_default(call_default_factory=True))
                yield f"| `{key}` | {default} | {_values(field)} | {field.description} |"
        if section is ClassifierSpec:
            yield from _of_each_model()


def _of_each_model() -> Iterator[str]:
    yield from ("", "A model has these settings, with these defaults, and refuses the other models'.", "")
    yield from ("| model | settings |", "|---|---|")
    for name in KINDS:
        settings = {key: _toml(value) for key, value in Settings(model=name).in_effect().items() if key != "model"}
        yield f"| `{name}` | {', '.join(f'{key} {value}'.strip() for key, value in settings.items()) or 'none'} |"


def _toml(value: Any) -> str:
    return "" if value in (None, (), [], {}) else f"`{json.dumps(value, ensure_ascii=False)}`"


def _values(field: FieldInfo) -> str:
    bounds = [
        f"{word} {getattr(rule, name):,.10g}"
        for rule in field.metadata
        for name, word in _BOUNDS.items()
        if getattr(rule, name, None) is not None
    ]
    return " ".join(bounds) or ", ".join(f"`{choice}`" for choice in _choices(field.annotation))


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]
