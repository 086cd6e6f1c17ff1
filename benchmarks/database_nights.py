"""The database's time and size over nights of invented posts, each of which also rewrites the day before."""

import argparse
import tempfile
import time

import numpy as np
import polars as pl

from knockon.adapters.lake.workspace import Workspace
from tests.fakes.runs import day, publish, sql

LATE_SHARE = 0.02


def tables_of(night, posts):
    """Seven rows a post."""
    chance = np.random.default_rng(night)
    words = pl.Series([f"word{n}" for n in range(5000)])
    ids = pl.Series(np.sort(chance.integers(10**15, size=posts)) + (900 + night) * 10**15).cast(pl.String)

    def word(times):
        return words.gather(chance.zipf(1.3, posts * times) % len(words))

    texts = pl.select(pl.concat_str([word(1) for _ in range(18)], separator=" ")).to_series()
    twice = ids.gather(np.repeat(np.arange(posts), 2))
    events = twice + pl.Series(["-1", "-2"] * posts)
    return {
        "tweets": pl.DataFrame({"tweet_id": ids, "text": texts}),
        "events": pl.DataFrame({"tweet_id": twice, "event_id": events, "trigger": word(2)}),
        "place_mentions": pl.DataFrame({"tweet_id": twice, "place": word(2), "latitude": chance.random(2 * posts)}),
        "causal_links": pl.DataFrame(
            {"tweet_id": twice, "cause_event_id": events, "cause": word(2), "probability": chance.random(2 * posts)}
        ),
    }


def timed(label, workspace, work):
    start = time.process_time()
    work()
    print(f"{label}: {time.process_time() - start:.2f} CPU-s, {workspace.database.stat().st_size / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--posts", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace, settled = Workspace.at(folder), []
        for night in range(1, options.nights + 1):
            tables = tables_of(night, options.posts).items()
            early = [day(workspace, f"early{night}", t, rows.sample(fraction=1 - LATE_SHARE)) for t, rows in tables]
            parts = [*settled, *early]
            timed(f"night {night}", workspace, lambda parts=parts: publish(workspace, *parts))
            settled += [day(workspace, f"whole{night}", table, rows) for table, rows in tables]
        timed("unchanged", workspace, lambda: publish(workspace, results_run_id=f"run-{options.nights:06d}"))
        query = "SELECT cause, count(*) FROM causal_links JOIN tweets USING (experiment, tweet_id) GROUP BY ALL"
        timed("a join in main", workspace, lambda: sql(workspace, query))
        workspace.database.unlink()
        timed("rebuilt with its history", workspace, lambda: publish(workspace, *parts))
        workspace.runs.rename(workspace.root / "forgotten")
        timed("one run over the same posts", workspace, lambda: publish(workspace, *parts))


if __name__ == "__main__":
    main()
