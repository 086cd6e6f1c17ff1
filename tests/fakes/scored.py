"""Scored corpora made by hand, as the steps after scoring find them, and a database of what those publish."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import permutations

import duckdb
import polars as pl

from knockon.adapters.lake.fingerprint import fingerprint
from knockon.adapters.lake.records import Part
from knockon.adapters.warehouse.statements import select_parts
from knockon.data_contracts.tables.catalog import TABLES
from knockon.tasks.classifiers.interval_steps import Tested
from knockon.tasks.posts.cascades.steps import ScoredCorpus
from knockon.tasks.posts.periods import periods_of, survey_step
from knockon.tasks.posts.steps import ReadCorpus
from knockon.tasks.step import Step
from tests.fakes.here import run_here
from tests.fakes.results import create_schema

START = datetime(2017, 8, 26)
TOWNS = {"Houston": (29.76, -95.36), "Katy": (29.79, -95.82), "Baytown": (29.74, -94.98), "Dallas": (32.78, -96.81)}
_POSITION = {"latitude": pl.Float64, "longitude": pl.Float64}
_SPAN = {"span_start": pl.Int64, "span_end": pl.Int64}
_SCHEMAS = {
    "tweets": {"tweet_id": pl.String, "text": pl.String, "posted_at": pl.Datetime("us")},
    "events": {"tweet_id": pl.String, "event_id": pl.String, "trigger": pl.String, **_SPAN},
    "place_mentions": {"tweet_id": pl.String, "span_start": pl.Int64, "place": pl.String, **_POSITION},
    "tweet_positions": {"tweet_id": pl.String, "place": pl.String, **_POSITION},
    "towns": {"place": pl.String, **_POSITION},
    "causal_links": dict.fromkeys(("tweet_id", "cause_event_id", "effect_event_id"), pl.String)
    | {"probability": pl.Float64, "is_causal": pl.Boolean},
}


@dataclass
class Tweet:
    """Triggers stand in [brackets]. `links` has the probabilities of pairs of them, by place; the rest get 0.1."""

    marked: str
    hour: float | None = 0
    posted_in: str | None = None
    links: dict[tuple[int, int], float] = field(default_factory=lambda: {(0, 1): 0.9})


def frames_of(tweets, towns=TOWNS):
    rows = {table: [] for table in _SCHEMAS}
    rows["towns"] = [(name, *point) for name, point in towns.items()]
    for number, tweet in enumerate(tweets, 1):
        tweet_id, text = str(number), re.sub(r"[\[\]]", "", tweet.marked)
        rows["tweets"].append((tweet_id, text, None if tweet.hour is None else START + timedelta(hours=tweet.hour)))
        triggers = list(re.finditer(r"\[(.*?)]", tweet.marked))
        for i, found in enumerate(triggers):
            start = found.start() - 2 * i
            rows["events"].append((tweet_id, f"{number}-{i + 1}", found[1], start, start + len(found[1])))
        for a, b in permutations(range(len(triggers)), 2):
            p = tweet.links.get((a, b), 0.1)
            rows["causal_links"].append((tweet_id, f"{number}-{a + 1}", f"{number}-{b + 1}", p, p >= 0.5))
        named = [word for word in re.finditer(r"\w+", text) if word[0] in towns]
        rows["place_mentions"] += [(tweet_id, word.start(), word[0], *towns[word[0]]) for word in named]
        if place := tweet.posted_in or (named and named[0][0]):
            rows["tweet_positions"].append((tweet_id, place, *towns[place]))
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


def scored_from(lake, frames):
    """One finished step for each day, and one for each period, stand for all those up to scoring."""

    def part(rows):
        tweets = frames["tweets"].filter(rows)
        held = {n: f.join(tweets, "tweet_id", "semi") if "tweet_id" in f else f for n, f in frames.items()}
        return given(lake, held, classifier_id="cast-0", classifier="cast", corpus="harvey")

    date = pl.col("posted_at").dt.date()
    dates = frames["tweets"].select(date).to_series().unique().sort(nulls_last=True).to_list() or [None]
    days = {str(day): part(date.eq_missing(day)) for day in dates}
    survey = survey_step("harvey", days)
    run_here(lambda: [survey])
    periods = periods_of(survey, days)
    steps = {period.stretch: part(period.stretch.holds_post) for period in periods}
    training = given(lake, {"classifiers": pl.DataFrame({"threshold": [0.5]})})

    def scored():
        return ScoredCorpus(ReadCorpus("harvey", None, periods, steps, steps), training, steps)

    run_here(lambda: scored().event_types.values())
    return scored()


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
