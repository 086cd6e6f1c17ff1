"""Reads an experiment file, and words whatever is wrong with it."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import Experiment, suggestion
from ...data_contracts.experiment.retired import without_retired
from ...data_contracts.experiment.section import Source
from ..progress import report_warning
from .documents.blocks import SURE_SUFFIXES

MAX_FILE_BYTES = 10_000_000
S = TypeVar("S", bound=BaseModel)


def read_experiment(path: Path) -> Experiment:
    values, notices = without_retired(_read_toml(path))
    experiment = validated(Experiment, {"name": path.stem, **values}, str(path), path.resolve().parent)
    for notice in notices:
        report_warning(f"{path}: {notice}")
    return experiment


def validated(schema: type[S], values: Mapping[str, Any], origin: str, folder: Path = Path()) -> S:
    """Paths in `values` are relative to `folder`, and each line of an error starts with `origin`."""
    try:
        return schema.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise InputError("\n".join(f"{origin}: {line}" for line in _describe(error, schema))) from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: over {MAX_FILE_BYTES:,} bytes. Is it the experiment's TOML file?")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a TOML file; `knockon init` writes one.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply. Is it the experiment's TOML file?") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Text goes in quotes, and a path with backslashes in 'single' ones."
        ) from None


def _describe(error: ValidationError, schema: type[BaseModel]) -> list[str]:
    """One line for each mistake: its place, and what to write instead."""
    problems = error.errors()
    # A list whose only item is wrong is also reported as too short.
    inner = {problem["loc"][:depth] for problem in problems for depth in range(len(problem["loc"]))}
    return [_line(p, schema) for p in problems if not (p["type"] == "too_short" and p["loc"] in inner)]


def _line(problem: ErrorDetails, schema: type[BaseModel]) -> str:
    location = problem["loc"]
    place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    match problem["type"]:
        case "extra_forbidden":
            keys = [key for key in _keys_at(location[:-1], schema) if key != location[-1]]
            message = f"unknown key. {suggestion(str(location[-1]), keys)}"
        case "missing":
            message = "this key is missing. Add it."
        case "value_error":
            message = problem["msg"].removeprefix("Value error, ")
        case "tuple_type" if location == ("graphs",):
            message = "write the section as [[graphs]], with two brackets."
        case "tuple_type":
            message = "should be a list, in [brackets]."
        case "model_type" | "dict_type":
            message = f"should be a section of keys, such as [{place}] or [{location[0]}.NAME]."
        case _:
            # The value is not repeated: it may be a secret in the wrong place.
            message = f"{problem['msg']}."
    return f"{place}: {message}" if place else message


def _keys_at(location: tuple[int | str, ...], schema: type[BaseModel]) -> list[str]:
    """Of every kind of section that may stand there."""
    kinds, parts = [schema], iter(location)
    for part in parts:
        annotation = kinds[0].model_fields[str(part)].annotation
        kinds = list(_sections_in(annotation)) or kinds
        if kinds != [annotation]:
            next(parts, None)  # a section's name or number
    return list(dict.fromkeys(key for kind in kinds for key in kind.model_fields))


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def given_reference(path: str | Path, mined: bool | None = None) -> dict[str, Any]:
    """The section for a reference that is named by its path alone."""
    if mined is None:
        mined = any(
            file.suffix.lower() in SURE_SUFFIXES for file in validated(Source, {"path": path}, "reference").path
        )
    return {"documents" if mined else "path": str(path)}
