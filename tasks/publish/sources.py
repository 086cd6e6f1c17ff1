"""The checks that a source has not lost too many of its rows, and that its files are whole."""

from collections.abc import Iterator

import polars as pl

from ...adapters.lake.frames import scan
from ...adapters.progress import report_warning
from ...adapters.readers.platforms.companions import companions
from ...adapters.readers.scan.unfinished import UNFINISHED
from ...adapters.readers.tweets.days import FileSummary
from ...data_contracts.experiment.experiment import Experiment
from ...data_contracts.experiment.section import Source
from ...data_contracts.tables.labels import CASCADE_PAIRS
from ...data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ..step import Step
from .check import Check

_MOST_NAMED = 10


def check_sources(experiment: Experiment, steps: list[Step]) -> Iterator[Check]:
    sections: dict[str, Source] = {
        f"{kind}.{name}": source
        for kind in ("pairs", "reference", "corpora")
        for name, source in getattr(experiment, kind).items()
        if isinstance(source, Source)
    }
    # A bridge reads no file of the user's, and warns for itself where it finds too few pairs.
    for step in (step for step in steps if step.stage != CASCADE_PAIRS.name):
        name = step.constants["source"]
        # Corrections have their corpus's limits. Recorded chains have no section, and keep the default ones.
        limits = (
            sections.get(name) or sections.get(name.removesuffix(".corrections")) or Source.model_construct(path=())
        )
        # A corpus's rejected rows are with the steps that read its files.
        files = [] if REJECTED_ROWS.name in step.tables else sorted(step.upstream, key=lambda file: file.partition)
        unfinished = _unfinished(files)
        yield _few_rejected(name, step, files or [step], len(unfinished), limits)
        if unfinished:
            yield _warning(name, f"the files of {name} are whole", f"{_listed(unfinished)}: {UNFINISHED}")
        notes = _notes(files)
        if files and (others := sorted(path.name for path in companions(limits.path))):
            notes.append(f"{_listed(others)}: passed over, as media or as an export's other files")
        if notes:
            yield _warning(name, f"the posts of {name} are read as they stand", ". ".join(notes))


def _warning(source: str, check: str, observed: str) -> Check:
    report_warning(f"{source}: {observed}.")
    return Check(REJECTED_ROWS.name, check, True, observed, warning=True)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)


def _notes(files: list[Step]) -> list[str]:
    found: dict[str, dict[str, int]] = {}
    for file in files:
        for note, posts in FileSummary.read(file.folder).notes.items():
            found.setdefault(note, {})[file.partition or "its files"] = posts
    return [f"{sum(posts.values()):,} of the posts in {_listed([*posts])} {note}" for note, posts in found.items()]


def _few_rejected(name: str, step: Step, holders: list[Step], unfinished: int, limits: Source) -> Check:
    read, rejected = scan(step.folder, SOURCE_ROWS.name).select("rows_read", "rejected").collect().row(0)
    faulty = rejected - unfinished
    too_many = faulty > limits.max_rejected_rows and faulty > limits.max_rejected_share * read
    success = not (too_many or rejected == read)
    observed = f"{rejected:,} of {read:,} rows were rejected"
    if rejected and not success:
        rows = (row for holder in holders for row in _rejections(holder).head(1).collect().iter_rows(named=True))
        first = next(rows)
        line = "" if first["line"] is None else f", line {first['line']}"
        observed += f", the first at {first['file']}{line}: {first['reason']}"
        observed += ". Mend them, or raise max_rejected_rows or max_rejected_share" * (faulty > 0)
    return Check(REJECTED_ROWS.name, f"few rows of {name} are rejected", success, observed)


def _unfinished(files: list[Step]) -> list[str]:
    cut = (_rejections(file).filter(reason=UNFINISHED) for file in files if FileSummary.read(file.folder).unfinished)
    return [name for rows in cut for name in rows.collect()["file"]]


def _rejections(step: Step) -> pl.LazyFrame:
    rows = scan(step.folder, REJECTED_ROWS.name)
    return rows.with_columns(file=pl.lit(step.constants["file"])) if "file" in step.constants else rows
