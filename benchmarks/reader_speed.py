"""The reader's speed and memory, from raw text to the tables of events and links, without Prefect.

    python -m benchmarks.reader_speed TEXTS.csv.gz --posts 167000

TEXTS has a `text` column. Where it has too few rows they are used again with a number added, so that every post is
distinct and has to be read. The posts are spread over five days.
"""

import argparse
import resource
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from knockon.adapters.lake.workspace import Workspace
from knockon.data_contracts.experiment.experiment import Experiment
from tests.fakes.planned import Planned

STAGES = {
    "ingest": ("post_days", "surveys"),
    "the reader": ("events",),
    "links": ("scoring",),
    "languages and places": ("languages", "places"),
    "impacts, cascades and chains": (),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--posts", type=int, default=167_000)
    options = parser.parse_args()
    texts = pl.read_csv(options.texts, columns=["text"])["text"].unique(maintain_order=True).shuffle(0).to_list()
    posts = [
        (
            f"p{i}",
            texts[i % len(texts)] + f" {i // len(texts)}" * (i >= len(texts)),
            datetime(2020, 1, 1) + timedelta(5 * i / options.posts),
        )
        for i in range(options.posts)
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pl.DataFrame(posts, ["id", "text", "created_at"], orient="row").write_parquet(folder / "posts.parquet")
        del posts, texts
        values = {"corpora": {"posts": {"path": "posts.parquet"}}, "classifiers": {"reader": {"score": "posts"}}}
        experiment = Experiment.model_validate({"name": "speed", **values}, context={"folder": folder})
        planned = Planned(experiment, Workspace(folder / "home"))
        for title, stages in STAGES.items():
            wall, cpu = time.perf_counter(), time.process_time()
            planned.run(*stages)
            wall, peak = time.perf_counter() - wall, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(
                f"{title}: {wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU, "
                f"{options.posts / wall:,.0f} posts a second, peak so far {peak:.2f} GiB",
                flush=True,
            )


if __name__ == "__main__":
    main()
