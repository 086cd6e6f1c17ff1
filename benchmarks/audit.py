"""What the audit and the report cost as a corpus grows, on invented posts.

python -m benchmarks.audit [--nights 31] [--posts 20000] [--days 1]
"""

import argparse
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from knockon.adapters.lake.records import now
from knockon.adapters.report.writing import write_report_of_run
from knockon.adapters.warehouse.refresh import commit
from tests.fakes.audits import Audits, part_of

TEXT = "Rain, flood, outage: the river is over the old road by the school again, and nobody can get through. #"
# Two events and three and a third ordered pairs a post.
TRIGGERS = pl.DataFrame({"n": [1, 2, 3], "trigger": ["Rain", "flood", "outage"], "span_start": [0, 6, 13]})
SCORED = {"classifier_id": "c-1", "classifier": "c", "corpus": "storm"}


def day_parts(root, first, posts):
    number = pl.int_range(first, first + posts)
    tweets = pl.select(number=number, tweet_id=(number * 7919 + 9 * 10**17).cast(str)).with_columns(
        text=TEXT + pl.col("number").hash().cast(str),
        posted_at=datetime(2020, 1, 1) + pl.col("number") * timedelta(seconds=4),
    )
    events = (
        tweets.join(TRIGGERS, how="cross")
        .filter((pl.col("n") == 1) | (pl.col("number") % 9 < 5))
        .with_columns(
            event_id=pl.format("{}-{}", "tweet_id", "n"),
            span_end=pl.col("span_start") + pl.col("trigger").str.len_chars(),
        )
    )
    links = (
        events.select("tweet_id", cause_event_id="event_id", n="n")
        .join(events.select("tweet_id", effect_event_id="event_id", m="n"), on="tweet_id")
        .filter(pl.col("n") != pl.col("m"))
        .with_columns(is_causal=pl.col("m") == pl.col("n") + 1)
        .with_columns(probability=pl.col("is_causal") * 0.8 + 0.1)
    )
    located = tweets.filter(pl.col("number") % 2 == 0).with_columns(latitude=29.8, longitude=-95.4)
    cascades = located.select(
        cause=pl.format("cause {}", pl.col("number").hash(1) % 15),
        effect=pl.format("effect {}", pl.col("number").hash(2) % 15),
        place=pl.format("town {}", pl.col("number").hash(3) % 100),
        window_start=pl.col("posted_at").dt.truncate("6h") + timedelta(microseconds=first),
        latitude="latitude",
        longitude="longitude",
        forecasts=0,
        examples=pl.concat_list("text"),
    ).unique(["cause", "effect", "place", "window_start"])
    mentions = located.with_columns(mention=pl.lit("river"), span_start=25, span_end=30)
    read = {"tweets": tweets, "events": events, "place_mentions": mentions, "tweet_positions": located}
    scored = {"causal_links": links, "event_types": events, "cascades": cascades}
    return [
        *(part_of(root, table, rows, corpus="storm") for table, rows in read.items()),
        *(part_of(root, table, rows, **SCORED) for table, rows in scored.items()),
    ]


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--nights", type=int, default=31)
    parser.add_argument("--posts", type=int, default=20_000, help="a night")
    parser.add_argument("--days", type=int, default=1, help="that a night's posts span; each has a file a table")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root, size = Path(folder), options.posts // options.days
        audits, records = Audits(root), []
        parts = [part_of(root, "classifiers", {"was_saved": [True]}, classifier_id="c-1")]
        for night in range(options.nights):
            for day in range(options.days):
                parts += day_parts(root, night * options.posts + day * size, size)
            if night in (0, 1, options.nights - 2, options.nights - 1):
                checks, audit_seconds = timed(audits, parts)
                assert all(check.success for check in checks), [str(check) for check in checks if not check.success]
                ended = {"status": "succeeded", "results_run_id": audits.last.run_id, "finished_at": now()}
                records.append(audits.last.model_copy(update=ended))
                commit(audits.workspace, records)
                _, report_seconds = timed(write_report_of_run, audits.workspace, records[-1])
                if night in (1, options.nights - 1):
                    seconds = f"audit {audit_seconds:.2f}, report {report_seconds:.2f}"
                    print(f"night {night + 1}, {len(parts):,} files: {seconds} CPU-seconds", flush=True)


if __name__ == "__main__":
    main()
