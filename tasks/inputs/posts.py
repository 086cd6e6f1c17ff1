"""The steps that read a corpus's files and merge them into days."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...adapters.lake.lake import Lake
from ...adapters.lake.user_files import user_files
from ...adapters.readers.platforms.companions import companions
from ...adapters.readers.scan.files import is_empty
from ...adapters.readers.scan.unfinished import is_named_unfinished
from ...adapters.readers.storyline import ingest_storyline, is_storyline, is_storyline_file
from ...adapters.readers.tweets.days import Calendar, FileDay, draw_calendar, merge_tweets
from ...adapters.readers.tweets.fields import TWEET_FIELDS, Layout
from ...adapters.readers.tweets.ingest import pass_over_unfinished, read_tweets
from ...adapters.readers.tweets.origins import UNDATED
from ...adapters.readers.tweets.survey import survey
from ...data_contracts.errors import InputError, Refusals
from ...data_contracts.experiment.tweets import CorpusSpec
from ...data_contracts.tables.catalog import INPUT_TABLES
from ...data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ..step import Step, Unkeyed
from .names import short_names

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
    paths, layout, every = post_paths(spec), _layout(spec), spec.sample_every
    names, sample = short_names(paths), spec.sample if every > 1 else "hash"
    settings = {"columns": (spec.columns, layout.fields.mixed_files), "sample_every": every, "sample": sample}
    settings |= {"timezone": spec.timezone, "date_order": spec.date_order}

    def reading(name: str, inputs: dict[str, Any], work: Callable[..., None], *arguments: Any) -> Step:
        return Step(
            lake,
            "post_files",
            version=6,
            subject=f"corpus {corpus}",
            inputs=inputs,
            work=work,
            arguments=arguments,
            title=f"read {corpus}",
            partition=name,
            tables=(REJECTED_ROWS.name,),
            constants=_constants(corpus) | ({"file": name} if name else {}),
        )

    files, how = [user_files(lake).seen(path) for path in paths if not is_named_unfinished(path)], (every, sample)
    if sample == "chronological" and len(files) > 1:
        # Ranks run through all the files. Read one by one, they would have to be stored whole.
        contents = sorted((file.fingerprint, file.path.name) for file in files)
        steps = [reading("", {"files": contents, **settings}, read_tweets, files, layout, how, None)]
    else:
        steps = [
            reading(names[file.path], {"file": file.fingerprint, **settings}, read_tweets, [file], layout, how, None)
            for file in files
        ]
    unfinished = [names[path] for path in paths if is_named_unfinished(path)]
    return steps + [reading(name, {"unfinished file": name}, pass_over_unfinished) for name in unfinished]


def post_paths(spec: CorpusSpec) -> list[Path]:
    others = companions(spec.path)
    return [path for path in spec.path if path not in others]


def probe_files(spec: CorpusSpec, refusals: Refusals) -> None:
    """Looks at each file's start alone, for a run that has stopped before it could read them."""
    for path in () if is_storyline(spec.path) else post_paths(spec):
        with refusals.noted():
            if not is_named_unfinished(path) and not is_empty(path):
                survey(path, _layout(spec).fields)


def _calendar(corpus: str, spec: CorpusSpec, by_key: list[Step]) -> Step:
    """It alone shapes the plan, which is therefore drawn again once and not after each file."""
    return Step(
        by_key[0].lake,
        "post_calendar",
        version=3,
        subject=f"corpus {corpus}",
        inputs={},
        work=draw_calendar,
        arguments=(by_key, _layout(spec).fields, spec.path[0] if len(spec.path) == 1 else spec.path[0].parent),
        title=f"sort {corpus} into days",
        tables=(SOURCE_ROWS.name,),
        constants=_constants(corpus),
        shapes_plan=True,
    )


def _with_ids_told_apart(by_key: list[Step], dating: Step) -> list[Step]:
    """Files that were each numbered from 1 are read again, knowing which ids they share."""
    clashing = Calendar.read(dating.folder).clashing
    return [
        replace(file, inputs={**file.inputs, "shared ids": ids}, arguments=(*file.arguments[:-1], Unkeyed(dating)))
        if (ids := clashing.get(number))
        else file
        for number, file in enumerate(by_key)
    ]


def merged_posts(corpus: str, spec: CorpusSpec, files: list[Step]) -> Posts:
    if files[0].stage == _STORYLINE_STAGE:
        origin = Origin("", UNDATED, files[0].key, Unkeyed(files[0]))
        return Posts(corpus, tuple(files), {UNDATED: files[0]}, files[0], {UNDATED: [origin]})
    step = partial(Step, files[0].lake, version=2, subject=f"corpus {corpus}", constants=_constants(corpus))
    # In order of content, so that renaming the files changes nothing.
    by_key = sorted(files, key=lambda file: file.key)
    dating = _calendar(corpus, spec, by_key)
    if dating.done and Calendar.read(dating.folder).clashing:
        superseded = {file.key for file in by_key} - {file.key for file in _with_ids_told_apart(by_key, dating)}
        by_key = [replace(file, tables=()) if file.key in superseded else file for file in by_key]
        first = replace(_calendar(corpus, spec, by_key), tables=())
        files = by_key = [replace(file, tables=files[0].tables) for file in _with_ids_told_apart(by_key, first)]
        dating = _calendar(corpus, spec, by_key)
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
        version=4,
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


def _layout(spec: CorpusSpec) -> Layout:
    is_mixed = bool(spec.columns) and sum(not is_named_unfinished(path) for path in post_paths(spec)) > 1
    return Layout(TWEET_FIELDS.choosing(spec.columns, is_mixed), spec.timezone, spec.date_order)


def _not_planned(*_: Path) -> None:
    raise RuntimeError("This step stands for others, which are planned once the files are read.")
