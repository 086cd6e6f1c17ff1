"""How often each way of finding an unstated cause finds a stated one that is hidden from it.

    python -m benchmarks.unstated_causes WORKSPACE

For each corpus of the workspace's last runs, a tenth of the posts at a time lose their links and their causes.
Each method then answers where it can, and the main hazard is guessed for the same
effects. An answer is right if the post stated it.
"""

import argparse
from pathlib import Path

import polars as pl

from knockon.adapters.lake.records import last_published, read_records
from knockon.adapters.lake.workspace import Workspace
from knockon.tasks.posts.cascades.unstated import (
    Evidence,
    across_posts,
    by_corpus,
    likely_causes,
    unexplained,
)
from knockon.tasks.posts.files import gather

FOLDS = 10


def corpora_of(workspace):
    records = read_records(workspace)
    for name in dict.fromkeys(record.experiment for record in records):
        parts = last_published(records, name).parts
        for corpus in dict.fromkeys(part.labels["corpus"] for part in parts if part.table == "impacts"):
            own = [part for part in parts if part.labels.get("corpus") == corpus]
            impacts, links = (
                [(workspace.root / part.path).parent for part in own if part.table == table]
                for table in ("impacts", "cascade_posts")
            )
            stated = gather(links, "cascade_posts").filter(basis="stated").unique(["cause_event_id", "effect_event_id"])
            yield corpus, Evidence(gather(impacts, "posts"), gather(impacts, "claims"), stated)


def hidden(evidence, truth):
    claims = evidence.claims.join(truth, left_on="event_id", right_on="cause_event_id", how="anti")
    return Evidence(evidence.posts, claims, evidence.stated.join(truth, on="tweet_id", how="anti"))


def answers(evidence):
    truths = evidence.stated.filter(~pl.col("is_forecast"))
    for truth in truths.with_columns(fold=pl.col("tweet_id").rank("dense") % FOLDS).partition_by("fold"):
        seen = hidden(evidence, truth)
        right = truth.group_by("tweet_id", "effect").agg(right="cause")
        effects = unexplained(seen, seen.posts).join(right, on=["tweet_id", "effect"])
        causes = likely_causes(seen)
        across = across_posts(effects, causes, seen, hours=6, radius_km=50)
        for method, found in {
            "(all effects)": effects.with_columns(cause=pl.lit(None, pl.String)),
            "implied": by_corpus(effects, causes, seen),
            "across posts": across.filter("is_causal"),
        }.items():
            yield found.select("cause", "right", method=pl.lit(method))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    found = []
    for corpus, evidence in corpora_of(Workspace(parser.parse_args().workspace)):
        main_hazard = evidence.reports.filter(event_group="hazard")["event_type"].mode().min()
        found.append(pl.concat(answers(evidence)).with_columns(corpus=pl.lit(corpus), guess=pl.lit(main_hazard)))
    rows = pl.concat(found).with_columns(pl.col("cause", "guess").is_in(pl.col("right")))
    scores = pl.concat([rows, rows.with_columns(corpus=pl.lit("all"))]).group_by("corpus", "method")
    scores = scores.agg(
        answers=pl.len(),
        right=pl.col("cause").mean().round(3),
        main_hazard_right=pl.col("guess").mean().round(3),
        only_method=(pl.col("cause") & ~pl.col("guess")).sum(),
        only_guess=(~pl.col("cause") & pl.col("guess")).sum(),
    )
    with pl.Config(tbl_rows=-1, tbl_width_chars=160):
        print(scores.sort("method", "corpus"))


if __name__ == "__main__":
    main()
