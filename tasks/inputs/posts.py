"""The steps that read a corpus's files and merge them into days."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...adapters.lake.lake import Lake
from ...adapters.lake.user_files import user_files
from ...adapters.readers.columns import Fields
from ...adapters.readers.storyline import ingest_storyline, is_storyline, is_storyline_file
from ...adapters.readers.tweets.days import Calendar, FileDay, draw_calendar, merge_tweets
from ...adapters.readers.tweets.fields import TWEET_FIELDS
from ...adapters.readers.tweets.ingest import pass_over_unfinished, read_tweets
from ...adapters.readers.tweets.origins import UNDATED
from ...adapters.readers.unfinished import is_named_unfinished
from ...data_contracts.errors import InputError
from ...data_contracts.experiment.tweets import CorpusSpec
from ...data_contracts.tables.catalog import INPUT_TABLES
from ...data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ..step import Step, Unkeyed

_STORYLINE_STAGE = "storyline"


@dataclass(frozen=True)
class Origin:
    """The links and authors that one file gives for one day."""

    # Empty where the rows name their own files.
    name: str
    day: str
    digest: str
    file: Unkeyed


@dataclass(frozen=True)
class Posts:
    """A corpus as it was read. Each day, and `labelled`, has `tweets`, `labelled_events` and `labelled_links`."""

    name: str
    # Every step that reads or merges the corpus.
    steps: tuple[Step, ...]
    # By UTC day ("2017-08-26") or UNDATED, in order, and never none. Until the files are read, "" stands for them all.
    days: Mapping[str, Step]
    # The tweets that came with labels. Its fingerprint moves only when they do.
    labelled: Step
    # For each day, in the order of the files' names.
    origins: Mapping[str, Sequence[Origin]] = field(default_factory=dict)


def post_files(lake: Lake, corpus: str, spec: CorpusSpec) -> list[Step]:
    """Looks at the user's files, so a run calls it once."""
    if is_storyline(spec.path):
        return [_storyline(lake, corpus, spec)]
    names, fields, every = _names(spec.path), _fields(spec), spec.sample_every
    sample = spec.sample if every > 1 else "hash"
    settings = {"columns": (spec.columns, fields.mixed_files), "sample_every": every, "sample": sample}

    def reading(name: str, inputs: dict[str, Any], work: Callable[..., None], *arguments: Any) -> Step:
        return Step(
            lake,
            "post_files",
            version=4,
            subject=f"corpus {corpus}",
            inputs=inputs,
            work=work,
            arguments=arguments,
            title=f"read {corpus}",
            partition=name,
            tables=(REJECTED_ROWS.name,),
            constants=_constants(corpus) | ({"file": name} if name else {}),
        )

    files = [user_files(lake).seen(path) for path in spec.path if not is_named_unfinished(path)]
    if sample == "chronological" and len(files) > 1:
        # Ranks run through all the files. Read one by one, they would have to be stored whole.
        contents = sorted((file.fingerprint, file.path.name) for file in files)
        steps = [reading("", {"files": contents, **settings}, read_tweets, files, fields, every, sample)]
    else:
        steps = [
            reading(
                names[file.path], {"file": file.fingerprint, **settings}, read_tweets, [file], fields, every, sample
            )
            for file in files
        ]
    unfinished = [names[path] for path in spec.path if is_named_unfinished(path)]
    return steps + [reading(name, {"unfinished file": name}, pass_over_unfinished) for name in unfinished]


def merged_posts(corpus: str, spec: CorpusSpec, files: list[Step]) -> Posts:
    if files[0].stage == _STORYLINE_STAGE:
        origin = Origin("", UNDATED, files[0].key, Unkeyed(files[0]))
        return Posts(corpus, tuple(files), {UNDATED: files[0]}, files[0], {UNDATED: [origin]})
    step = partial(Step, files[0].lake, version=2, subject=f"corpus {corpus}", constants=_constants(corpus))
    # In order of content, so that renaming the files changes nothing.
    by_key = sorted(files, key=lambda file: file.key)
    # It alone shapes the plan, which is therefore drawn again once and not after each file.
    dating = step(
        "post_calendar",
        inputs={},
        work=draw_calendar,
        arguments=(by_key, _fields(spec), spec.path[0] if len(spec.path) == 1 else spec.path[0].parent),
        title=f"sort {corpus} into days",
        tables=(SOURCE_ROWS.name,),
        shapes_plan=True,
    )
    merging = partial(step, "post_days", title=f"merge {corpus}")
    gathering = partial(step, "labelled_posts", title=f"gather the labelled posts of {corpus}")
    if not dating.done:
        day, labelled = (make(inputs={}, work=_not_planned, arguments=(dating,)) for make in (merging, gathering))
        return Posts(corpus, (*files, dating, day, labelled), {"": day}, labelled)

    def sources(parts: list[FileDay]) -> list[tuple[Unkeyed, str]]:
        return [(Unkeyed(by_key[part.file]), part.day) for part in {part.digest: part for part in parts}.values()]

    def origins(parts: list[FileDay]) -> list[Origin]:
        found = (Origin(by_key[p.file].partition, p.day, p.origins_digest, Unkeyed(by_key[p.file])) for p in parts)
        return sorted(found, key=lambda origin: (origin.name, origin.day))

    calendar = Calendar.read(dating.folder)
    days = {
        day: merging(
            inputs={"day": day, "posts": sorted({part.digest for part in parts})},
            work=merge_tweets,
            arguments=(sources(parts), day),
            partition=day,
        )
        for day, parts in (calendar.days or {UNDATED: []}).items()
    }
    labelled = gathering(
        inputs={"labelled posts": calendar.labelled_digest},
        work=merge_tweets,
        arguments=(sources(calendar.labelled), None),
    )
    by_day = {day: origins(parts) for day, parts in calendar.days.items()}
    return Posts(corpus, (*files, dating, *days.values(), labelled), days, labelled, by_day)


def _storyline(lake: Lake, corpus: str, spec: CorpusSpec) -> Step:
    if spec.columns or spec.sample_every != 1:
        raise InputError(f"{spec.path[0]}: EventStoryLine is read whole. Remove `columns` and `sample_every`.")
    files = [user_files(lake).seen(path) for path in spec.path]
    # A document's name holds its topic, and an archive's name means nothing.
    named = [(file.fingerprint, file.path.name if is_storyline_file(file.path.as_posix()) else "") for file in files]
    return Step(
        lake,
        _STORYLINE_STAGE,
        version=3,
        subject=f"corpus {corpus}",
        inputs={"files": sorted(named)},
        work=ingest_storyline,
        arguments=(files,),
        title=f"read {corpus}",
        tables=INPUT_TABLES,
        constants=_constants(corpus),
    )


def _constants(corpus: str) -> dict[str, str]:
    return {"corpus": corpus, "source": f"corpora.{corpus}"}


def _fields(spec: CorpusSpec) -> Fields:
    is_mixed = bool(spec.columns) and sum(not is_named_unfinished(path) for path in spec.path) > 1
    return TWEET_FIELDS.choosing(spec.columns, is_mixed)


def _names(paths: Sequence[Path]) -> dict[Path, str]:
    """Files of one name are told apart by their folders."""
    uses, root = Counter(path.name for path in paths), os.path.commonpath(paths)
    return {path: path.name if uses[path.name] == 1 else path.relative_to(root).as_posix() for path in paths}


def _not_planned(*_: Path) -> None:
    raise RuntimeError("This step stands for others, which are planned once the files are read.")
