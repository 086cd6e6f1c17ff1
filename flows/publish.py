"""Publish: audit the new results, put them in the database, and leave the summary as an artifact."""

import string
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, fields

from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from ..adapters.lake.fingerprint import fingerprint
from ..adapters.warehouse.query import Answer
from ..adapters.warehouse.summary import closing_line, summarise
from ..tasks.publish.check import Check
from .ledger import Run

_ESCAPED = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation if mark not in ",-"} | {10: " ", 13: " "}
# By workspace, which has one run at a time.
_runs: dict[str, Run] = {}


@task(name="audit", task_run_name="audit", cache_policy=NO_CACHE, persist_result=False)
def _audit(home: str) -> None:
    _runs[home].audit()


@task(name="commit", task_run_name="commit {run_id}", cache_policy=NO_CACHE, persist_result=False)
def _commit(home: str, run_id: str) -> None:
    _runs[home].publish()


def publish(home: str, run_id: str) -> None:
    """Puts the results in the database, once they have passed their checks."""
    audited = _audit(home, return_state=True)
    audited.result()
    _commit(home, run_id, wait_for=[audited])


@contextmanager
def publishing(run: Run) -> Iterator[None]:
    """However the run ends, its summary and the checks that it did not pass become artifacts."""
    _runs[str(run.workspace.root)] = run
    try:
        yield
        _leave(run, "summary", closing_line(run.record), summarise(run.workspace, run.record.experiment))
    finally:
        del _runs[str(run.workspace.root)]
        if rows := [astuple(check) for check in run.checks if not check.success or check.warning]:
            _leave(run, "checks", "", {"Checks that failed or warned": Answer([f.name for f in fields(Check)], rows)})


def _leave(run: Run, kind: str, opening: str, tables: Mapping[str, Answer]) -> None:
    name = run.record.experiment
    create_markdown_artifact(
        "\n\n".join([_text(opening), *(_table(title, answer) for title, answer in tables.items())]),
        key=f"knockon-{kind}-{fingerprint(name, str(run.workspace.root))[:8]}",
        description=_text(f"{kind.capitalize()} of {name}"),
    )


def _text(value: object) -> str:
    """Names and models' words must not become links, images or HTML."""
    if value is None:
        return ""
    return str(value) if isinstance(value, int | float) else str(value).translate(_ESCAPED)


def _table(title: str, answer: Answer) -> str:
    rows = [map(_text, answer.columns), ["---"] * len(answer.columns), *(map(_text, row) for row in answer.rows)]
    return "\n".join([f"### {title}\n", *(f"| {' | '.join(row)} |" for row in rows)])
