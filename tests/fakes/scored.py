"""Scored corpora made by hand, as the steps after scoring find them, and a database of what those publish."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import permutations

import duckdb
import polars as pl

from knockon.adapters.lake.fingerprint import fingerprint
from knockon.adapters.lake.frames import read
from knockon.adapters.lake.records import Part
from knockon.adapters.warehouse.statements import select_parts
from knockon.data_contracts.event_types import GROUP_OF
from knockon.data_contracts.experiment.tweets import CorpusSpec
from knockon.data_contracts.tables.catalog import TABLES
from knockon.data_contracts.tables.places import TWEET_PLACES
from knockon.tasks.classifiers.interval_steps import Tested
from knockon.tasks.posts.cascades.steps import ScoredCorpus
from knockon.tasks.posts.impacts.steps import CorpusImpacts
from knockon.tasks.posts.periods import periods_of, survey_step
from knockon.tasks.posts.steps import ReadCorpus
from knockon.tasks.step import Step, with_upstream
from tests.fakes.here import run_here
from tests.fakes.results import create_schema

START = datetime(2017, 8, 26)
TOWNS = {"Houston": (29.76, -95.36), "Katy": (29.79, -95.82), "Baytown": (29.74, -94.98), "Dallas": (32.78, -96.81)}
_POSITION = {"latitude": pl.Float64, "longitude": pl.Float64}
_SPAN = {"span_start": pl.Int64, "span_end": pl.Int64}
_TEXT = pl.String
_SCHEMAS = {
    "tweets": {
        "tweet_id": _TEXT,
        "text": _TEXT,
        "posted_at": pl.Datetime("us"),
        "author": _TEXT,
        "source_file": _TEXT,
        "labelled": pl.Boolean,
    },
    "events": {"tweet_id": _TEXT, "event_id": _TEXT, "trigger": _TEXT, **_SPAN},
    "meanings": dict.fromkeys(("event_id", "event_type", "event_group", "status", "thing", "name"), _TEXT)
    | {"probability": pl.Float64},
    "place_mentions": {"tweet_id": _TEXT, "span_start": pl.Int64, "place": _TEXT, **_POSITION}
    | dict.fromkeys(("mention", "kind"), _TEXT),
    "tweet_places": TWEET_PLACES.schema(without=("corpus",)),
    "causal_links": dict.fromkeys(("tweet_id", "cause_event_id", "effect_event_id"), _TEXT)
    | {"probability": pl.Float64, "is_causal": pl.Boolean, "labelled_causal": pl.Boolean},
}
# By how a trigger opens. Any other trigger is its own type.
TYPE_OF = {
    "flood": "flood", "underwater": "flood", "houstonflood": "flood", "clos": "road_closure", "shut": "road_closure",
    "rain": "rain", "downpour": "rain", "hurricane": "cyclone", "harv": "cyclone", "irma": "cyclone", "killed": "death",
    "outage": "power_outage", "dry": "water_outage", "hit": "impact", "toppled": "debris", "fails": "dam_failure",
}  # fmt: skip
FAR_AWAY = "Mumbai"
_TRIGGER = re.compile(r"\[(?P<word>[^]?!~|]*)(?P<mark>[?!~]?)(?:\|(?P<thing>[^]]*))?]")


@dataclass
class Tweet:
    """Triggers stand in [brackets]: [expected?], [denied!], [doubtful~], [trigger|its thing]. `links` has the
    probabilities of pairs of them, by place; the rest get 0.1."""

    marked: str
    hour: float | None = 0
    posted_in: str | None = None
    links: dict[tuple[int, int], float] = field(default_factory=lambda: {(0, 1): 0.9})
    author: str | None = None
    source_file: str = "posts.csv"
    # Whether its labels hold its links, if it has any.
    is_right: bool | None = None


def _meaning(trigger):
    word = trigger["word"].lower()
    kind = next((kind for start, kind in TYPE_OF.items() if word.startswith(start)), word)
    status = {"?": "expected", "!": "denied"}.get(trigger["mark"], "reported")
    name = trigger["word"] if kind == "cyclone" and word != "hurricane" else None
    return kind, GROUP_OF[kind], status, trigger["thing"], name, 0.4 if trigger["mark"] == "~" else 0.9


def frames_of(tweets, towns=TOWNS):
    rows = {table: [] for table in _SCHEMAS}
    for number, tweet in enumerate(tweets, 1):
        tweet_id, text = str(number), _TRIGGER.sub(r"\g<word>", tweet.marked)
        posted_at = None if tweet.hour is None else START + timedelta(hours=tweet.hour)
        rows["tweets"].append((tweet_id, text, posted_at, tweet.author, tweet.source_file, tweet.is_right is not None))
        triggers = list(_TRIGGER.finditer(tweet.marked))
        for i, found in enumerate(triggers, 1):
            start = len(_TRIGGER.sub(r"\g<word>", tweet.marked[: found.start()]))
            rows["events"].append((tweet_id, f"{number}-{i}", found["word"], start, start + len(found["word"])))
            rows["meanings"].append((f"{number}-{i}", *_meaning(found)))
        for a, b in permutations(range(len(triggers)), 2):
            p = tweet.links.get((a, b), 0.1)
            label = None if tweet.is_right is None else tweet.is_right and (a, b) in tweet.links
            rows["causal_links"].append((tweet_id, f"{number}-{a + 1}", f"{number}-{b + 1}", p, p >= 0.5, label))
        named = [word for word in re.finditer(r"\w+", text) if word[0] in towns]
        rows["place_mentions"] += [(tweet_id, w.start(), w[0], *towns[w[0]], w[0], "town") for w in named]
        if place := named[0][0] if named else tweet.posted_in:
            rows["tweet_places"].append((tweet_id, place, "town", *towns[place], None, False))
        elif FAR_AWAY in text:
            rows["tweet_places"].append((tweet_id, *[None] * 5, True))
    return {table: pl.DataFrame(rows[table], schema, orient="row") for table, schema in _SCHEMAS.items()}


def given(lake, frames, **constants):
    """A finished step that holds the frames."""
    content = fingerprint({name: frame.hash_rows().to_list() for name, frame in frames.items()})
    step = Step(lake, "given", 1, "corpus harvey", {"content": content}, _write, (frames,), constants=constants)
    step.run()
    return step


def one_test(lake, frames, classifier="cast", model="cast", variant="full", seed=0, fold=None, **constants):
    step = given(lake, frames, **constants)
    return Tested(classifier, model, variant, seed, fold, constants.get("corpus", "harvey"), step, step)


def scored_from(lake, frames, radius_km=50, **settings):
    """One finished step for each day, and one for each period, stand for all those up to scoring."""

    def part(rows):
        tweets = frames["tweets"].filter(rows)
        held = {n: f.join(tweets, "tweet_id", "semi") if "tweet_id" in f else f for n, f in frames.items()}
        held["meanings"] = frames["meanings"].join(held["events"], "event_id", "semi")
        return given(lake, held, classifier_id="cast-0", classifier="cast", corpus="harvey")

    date = pl.col("posted_at").dt.date()
    dates = frames["tweets"].select(date).to_series().unique().sort(nulls_last=True).to_list() or [None]
    days = {str(day): part(date.eq_missing(day)) for day in dates}
    survey = survey_step("harvey", days)
    run_here(lambda: [survey])
    periods = periods_of(survey, days)
    steps = {period.stretch: part(period.stretch.holds_post) for period in periods}
    spec = CorpusSpec.model_construct(**settings)

    def scored():
        corpus = ReadCorpus("harvey", spec, {}, None, periods, periods, steps, steps)
        return ScoredCorpus(CorpusImpacts(corpus), steps, radius_km, publishes_cross_tweet_links=True)

    run_here(lambda: [step for step in with_upstream(scored().steps) if step.shapes_plan])
    return scored()


def published(scored, table):
    steps = [step for step in (*scored.impacts.steps, *scored.steps) if table in step.tables]
    run_here(lambda: steps)
    return pl.concat(read(step.folder, table) for step in steps)


def _write(frames, folder):
    for table, frame in frames.items():
        frame.write_parquet(folder / f"{table}.parquet")


def parts_of(steps):
    run_here(lambda: steps)
    return [
        Part(table=table, path=f"{step.stage}/{step.key}/{table}.parquet", labels=dict(step.constants))
        for step in steps
        for table in step.tables
    ]


def database_of(steps):
    connection = duckdb.connect()
    create_schema(connection, [{"experiment": "trial", "run_id": "run-1"}])
    for part in parts_of(steps):
        rows = select_parts(TABLES[part.table], [part], steps[0].lake.root)
        connection.execute(f"INSERT INTO store.{part.table} SELECT 0, * FROM ({rows})")
    return connection
