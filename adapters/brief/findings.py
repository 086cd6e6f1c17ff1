"""What the published database holds on a corpus."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import duckdb

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from ...models.reader.measured import READY_ROW
from ..lake.workspace import Workspace
from ..warehouse.query import ask, reading
from ..warehouse.statements import sql_files
from .topics import COUNTED_ONLY, NO_KNOCK_ON

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Post:
    """A post as the evidence for one event or link."""

    tweet_id: str
    text: str
    posted_at: datetime | None
    url: str | None
    author: str | None
    language: str | None
    probability: float
    trigger: str | None
    thing: str | None = None
    figure: float | None = None
    unit: str | None = None
    place: str | None = None
    place_kind: str | None = None
    site: str | None = None


@dataclass(frozen=True)
class Tally:
    """A row of `impact_summary`."""

    event_type: str
    event_group: str
    tweets: int
    authors: int | None
    expected: int
    denied: int
    elsewhere: int
    first_seen: datetime | None
    last_seen: datetime | None
    seen_after_gap: bool
    trend: str
    trend_hours: float | None
    trend_low: float | None
    trend_high: float | None


@dataclass(frozen=True)
class Findings:
    corpus: str
    posts: int
    texts: int
    undated: int
    first_post: datetime | None
    last_post: datetime | None
    sample_every: int
    is_by_ready_reader: bool
    tallies: dict[str, Tally]
    # By type and status, and by cause, its name and effect. The most probable posts come first.
    reports: dict[tuple[str, str], list[Post]]
    links: dict[tuple[str, str | None, str], list[Post]]
    chains: list[Record]
    science: list[Record]
    gaps: list[Record]
    region: list[Record]
    precision: list[Record]
    unmeasured_languages: Record | None

    def reported(self, event_type: str) -> list[Post]:
        return self.reports.get((event_type, "reported"), [])


def read_findings(workspace: Workspace, corpora: Sequence[str], experiment: str | None) -> list[Findings]:
    with reading(workspace) as database:
        try:
            known = ask(database, sql_files("brief")["corpora"]).named_rows()
            chosen = [_chosen(known, corpus, experiment) for corpus in corpora]
            if experiment is not None and all(found["experiment"] != experiment for found in chosen):
                others = ", ".join(sorted({row["experiment"] for row in known if row["corpus"] in corpora}))
                raise InputError(
                    f"No experiment named {experiment!r} has {' or '.join(corpora)}. Choose from: {others}."
                )
            return [_findings(database, found) for found in chosen]
        except (duckdb.CatalogException, duckdb.BinderException):
            raise InputError(
                f"{workspace.root} was written by an earlier version of Knockon, and lacks the tables of a brief. "
                "Run its experiment again with `knockon run`, or read the posts with `knockon read`."
            ) from None


def _chosen(known: list[Record], corpus: str, experiment: str | None) -> Record:
    rows = [row for row in known if row["corpus"] == corpus]
    if not rows:
        names = sorted({row["corpus"] for row in known})
        remedy = suggestion(corpus, names) if names else "Read some posts first, with `knockon read`."
        raise InputError(f"No corpus is named {corpus!r}. {remedy}")
    rows = [row for row in rows if row["experiment"] == experiment] or rows
    if found := next((row for row in rows if row["texts"] is not None), None):
        return found
    name = rows[0]["experiment"]
    if _scorers(rows[0]):
        raise InputError(
            f"Corpus {corpus} has no impacts yet: an earlier version of Knockon scored it, or its last run failed. "
            f"Run experiment {name} again with `knockon run`."
        )
    raise InputError(
        f"Corpus {corpus} has not been scored in experiment {name}. Put it under a classifier's `score` and run the "
        "experiment, or read its files with `knockon read`."
    )


def _settings(found: Record, section: str) -> dict[str, Record]:
    return json.loads(found["settings"] or "{}").get(section) or {}


def _scorers(found: Record) -> list[str]:
    """In the order of the experiment file."""
    return [name for name, spec in _settings(found, "classifiers").items() if found["corpus"] in spec.get("score", ())]


def _findings(database: duckdb.DuckDBPyConnection, found: Record) -> Findings:
    queries, key = sql_files("brief"), {name: found[name] for name in ("experiment", "corpus")}

    def records(name: str, **more: object) -> list[Record]:
        return ask(database, queries[name], key | more).named_rows()

    def posts(name: str, key_columns: int, **more: object) -> dict[Any, list[Post]]:
        grouped = defaultdict(list)
        for row in ask(database, queries[name], key | more).rows:
            grouped[row[:key_columns]].append(Post(*row[key_columns:]))
        return dict(grouped)

    order = {name: position for position, name in enumerate(_scorers(found))}
    classifier = min(records("classifiers"), key=lambda row: order.get(row["classifier"], len(order)), default={})
    classifier_id = classifier.get("classifier_id")
    languages = ask(database, sql_files("summary")["5_languages"], [found["experiment"]]).named_rows()
    return Findings(
        **{name: found[name] for name in ("corpus", "posts", "texts", "undated", "first_post", "last_post")},
        sample_every=_settings(found, "corpora").get(found["corpus"], {}).get("sample_every", 1),
        is_by_ready_reader=tuple(map(classifier.get, ("model", "was_saved", "training_corpora"))) == READY_ROW,
        tallies={row["event_type"]: Tally(**row) for row in records("tallies")},
        reports=posts("reports", 2, counted_only=list(COUNTED_ONLY)),
        links=posts("links", 3, classifier_id=classifier_id, left_out=list(NO_KNOCK_ON)),
        chains=records("chains", classifier_id=classifier_id),
        science=records("science", classifier_id=classifier_id),
        gaps=records("gaps"),
        region=records("region"),
        precision=records("precision"),
        unmeasured_languages=next((row for row in languages if row["corpus"] == found["corpus"]), None),
    )
