"""Whole runs of this version and of 0.1.0 on the same posts, each as its manual gives it for a new disaster.

    python -m benchmarks.against_release TEXTS.csv.gz --old PATH/TO/ITS/knockon [--posts 3000]

Each first runs on ten posts, which downloads and trains whatever it needs. One epoch of training serves, since only
the reading is timed. Then the posts are replaced by ten others, and by `--posts` others: the difference is their cost.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

CORPUS = '[corpora.{0}]\npath = "{0}.csv"\n\n[classifiers.c]\nscore = "{0}"\n'
STARTER = 'model = "cast_tuned"\ntrain = "starter"\nmax_epochs = 1\ntest_raw_text = false\n'


def seconds(command, settings, posts, name, folder):
    posts.write_csv(folder / f"{name}.csv")
    (folder / f"{name}.toml").write_text(CORPUS.format(name) + settings)
    start = time.perf_counter()
    subprocess.run([*command, "run", f"{name}.toml"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path, help="with the columns id and text")
    parser.add_argument("--old", required=True, help="the command of 0.1.0")
    parser.add_argument("--posts", type=int, default=3000)
    options = parser.parse_args()
    posts = pl.read_csv(options.texts, columns=["id", "text"], infer_schema=False).unique("text", maintain_order=True)
    posts = posts.sample(options.posts + 20, seed=0, shuffle=True).with_columns(created_at=pl.lit("2020-01-01 12:00"))
    versions = {"0.1.0": (shlex.split(options.old), STARTER), "this": ([sys.executable, "-m", "knockon.cli"], "")}
    for version, (command, settings) in versions.items():
        with tempfile.TemporaryDirectory() as folder:
            parts = {"first": posts[:10], "few": posts[10:20], "many": posts[20:]}
            first, few, many = (seconds(command, settings, rows, name, Path(folder)) for name, rows in parts.items())
        rate = (options.posts - 10) / (many - few)
        print(
            f"{version}: first {first:.0f} s, ten posts {few:.1f} s, all {many:.1f} s: {rate:.0f} a second", flush=True
        )


if __name__ == "__main__":
    main()
