"""Scored corpora made by hand, as the steps after scoring find them, and a database of what those publish."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import permutations

import duckdb
import polars as pl

from knockon.adapters.lake.fingerprint import fingerprint
from knockon.adapters.lake.records import Part
from knockon.adapters.warehouse.schema import schema_statements
from knockon.adapters.warehouse.statements import select_parts
from knockon.data_contracts.tables.catalog import TABLES
from knockon.tasks.classifiers.planned import CorpusSteps, Scored
from knockon.tasks.step import Step

START = datetime(2017, 8, 26)
TOWNS = {"Houston": (29.76, -95.36), "Katy": (29.79, -95.82), "Baytown": (29.74, -94.98), "Dallas": (32.78, -96.81)}
_POSITION = {"latitude": pl.Float64, "longitude": pl.Float64}
_SPAN = {"span_start": pl.Int64, "span_end": pl.Int64}
_SCHEMAS = {
    "tweets": {"tweet_id": pl.String, "text": pl.String, "posted_at": pl.Datetime("us")},
    "events": {"tweet_id": pl.String, "event_id": pl.String, "trigger": pl.String, **_SPAN},
    "place_mentions": {"tweet_id": pl.String, "span_start": pl.Int64, "place": pl.String, **_POSITION},
    "tweet_positions": {"tweet_id": pl.String, "place": pl.String, **_POSITION},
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


def scored_from(lake, frames, classifier="cast", model="cast", variant="full", seed=0, fold=None, **labels):
    """One finished step holds all the frames, and stands for each of the steps before."""
    frames = {"classifiers": pl.DataFrame({"threshold": [0.5]}), **frames}
    corpus = labels.pop("corpus", "harvey")
    content = fingerprint({name: frame.hash_rows().to_list() for name, frame in frames.items()})
    labels = {"classifier_id": f"{classifier}-{seed}", "classifier": classifier, "corpus": corpus, **labels}
    step = Step(lake, "given", 1, f"corpus {corpus}", {"content": content}, partial(_write, frames), constants=labels)
    step.run()
    return Scored(classifier, model, variant, seed, fold, CorpusSteps(corpus, step, step, step), step, step)


def _write(frames, folder):
    for table, frame in frames.items():
        frame.write_parquet(folder / f"{table}.parquet")


def parts_of(steps):
    for step in steps:
        step.run()
    return [
        Part(table=table, path=f"{step.stage}/{step.key}/{table}.parquet", labels=dict(step.constants))
        for step in steps
        for table in step.tables
    ]


def database_of(steps):
    connection = duckdb.connect()
    connection.execute("\n;\n".join(schema_statements()))
    for part in parts_of(steps):
        rows = select_parts(TABLES[part.table], [part], steps[0].lake.root)
        connection.execute(f"INSERT INTO {part.table} SELECT 'trial', 'run-1', * FROM ({rows})")
    return connection
