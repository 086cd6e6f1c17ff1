"""Ingest against a bare DuckDB query that merges and samples the same generated JSON Lines file.

    python -m benchmarks.tweet_ingest [--tweets 8350000] [--folder DIR]

Ingest is timed with each kind of sample, and the bare query takes the chronological one.
Each figure is the median of three rounds.
At full size the file takes 5 GB of disk, and ingest's staged copy up to 1 GB more.
"""

import argparse
import resource
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.adapters.lake.user_files import user_files
from knockon.data_contracts.experiment.tweets import CorpusSpec
from knockon.tasks.inputs.posts import merged_posts, post_files
from tests.fakes.here import run_here

SAMPLE_EVERY = 50
ROUNDS = 3
MAX_RATIO = 1.3
MAX_GIGABYTES = 4

# API v1.1 tweets over two weeks, out of order. One in 25 comes twice,
# one in 4 is a retweet, one in 50 has a position.
GENERATE = """
COPY (
    WITH numbered AS (
        SELECT n, 1503619200000 + (hash(n) % 1209600000)::BIGINT AS milliseconds
        FROM (FROM range($tweets) UNION ALL FROM range(0, $tweets, 25)) AS numbers(n)
    ),
    worded AS (
        SELECT
            *,
            ((milliseconds - 1288834974657) << 22) + n % 4194304 AS id,
            [
                'Flooding closed the bridge', 'Power is out after the storm',
                'Heavy rain &amp; wind stranded drivers'
            ][n % 3 + 1]
                || ' near mile ' || n % 997 || ', stay safe everyone #Harvey ' || md5(n::VARCHAR) AS words
        FROM numbered
    )
    SELECT
        strftime(epoch_ms(milliseconds), '%a %b %d %H:%M:%S +0000 %Y') AS created_at,
        id,
        id::VARCHAR AS id_str,
        CASE WHEN n % 4 = 0 THEN 'RT @someone: ' || left(words, 80) || '…' ELSE words END AS text,
        {id: n % 99991, screen_name: 'user' || n % 99991, location: 'Houston, TX', followers_count: n % 5000}
            AS user,
        CASE WHEN n % 50 = 1 THEN {type: 'Point', coordinates: [-95 - n % 1000 / 1e3, 29 + n % 777 / 1e3]} END
            AS coordinates,
        NULL AS place,
        CASE WHEN n % 4 = 0 THEN {id_str: (id - 4194304000)::VARCHAR, text: words} END AS retweeted_status,
        {hashtags: [{text: 'Harvey', indices: [60, 67]}], urls: []::VARCHAR[]} AS entities,
        n % 40 AS retweet_count,
        'en' AS lang
    FROM worded
) TO $file (FORMAT json)
"""

BARE = """
COPY (
    SELECT * FROM (
        SELECT DISTINCT ON (id_str)
            id_str AS tweet_id, text, strptime(created_at, '%a %b %d %H:%M:%S +0000 %Y') AS posted_at
        FROM read_json(
            $file, format = 'newline_delimited',
            columns = {id_str: 'VARCHAR', text: 'VARCHAR', created_at: 'VARCHAR'}
        )
    )
    QUALIFY (row_number() OVER (ORDER BY posted_at, tweet_id) - 1) % $every = 0
) TO $target
"""


def generate(file, tweets):
    duckdb.execute("SET enable_progress_bar = false").execute(GENERATE, {"tweets": tweets, "file": str(file)})


def bare(file, folder):
    parameters = {"file": str(file), "every": SAMPLE_EVERY, "target": str(folder / "tweets.parquet")}
    duckdb.execute("SET enable_progress_bar = false").execute(BARE, parameters)


def ingest(files, spec):
    run_here(lambda: merged_posts("tweets", spec, files).steps)


def ids_in(folders):
    return {tweet_id for folder in folders for tweet_id in read(folder, "tweets", "tweet_id").to_series()}


def measured(work, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - wall, time.process_time() - cpu, peak / 1e9


def in_new_process(work, *arguments):
    """So that each peak of memory is the work's own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(measured, work, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tweets", type=int, default=8_350_000, help="distinct tweets to generate")
    parser.add_argument("--folder", help="where the scratch files go")
    options = parser.parse_args()
    with TemporaryDirectory(dir=options.folder) as scratch:
        file = Path(scratch) / "tweets.jsonl"
        in_new_process(generate, file, options.tweets)
        print(f"{options.tweets:,} tweets, {file.stat().st_size / 1e9:.2f} GB")
        # A file's fingerprint is remembered only once it has stood still for a moment.
        time.sleep(4)
        lake = Lake(Path(scratch) / "lake")
        print(f"its fingerprint, taken once: {measured(user_files(lake).seen, file)[0]:.1f} s")
        rounds, kept = {"bare": [], "chronological": [], "hash": []}, {}
        for _ in range(ROUNDS):
            rounds["bare"].append(in_new_process(bare, file, Path(scratch)))
            kept["bare"] = ids_in([Path(scratch)])
            for sample in ("chronological", "hash"):
                spec = CorpusSpec(path=file, sample_every=SAMPLE_EVERY, sample=sample)
                files = post_files(lake, "tweets", spec)
                rounds[sample].append(in_new_process(ingest, files, spec))
                posts = merged_posts("tweets", spec, files)
                kept[sample] = ids_in(day.folder for day in posts.days.values())
                for folder in {step.folder for step in posts.steps}:
                    shutil.rmtree(folder)
    figures = {name: sorted(runs)[ROUNDS // 2] for name, runs in rounds.items()}
    bare_wall, bare_cpu, _ = figures["bare"]
    for name, (wall, cpu, peak) in figures.items():
        ratios = f"ratio {wall / bare_wall:.2f} (CPU {cpu / bare_cpu:.2f})"
        print(f"{name:<14}{len(kept[name]):>9,} kept {wall:6.1f} s {cpu:6.1f} CPU s {peak:5.2f} GB  {ratios}")
    print(f"target: a ratio of at most {MAX_RATIO}, in under {MAX_GIGABYTES} GB")
    if kept["bare"] != kept["chronological"]:
        sys.exit("The two chronological samples differ.")
    del figures["bare"]
    if any(wall > MAX_RATIO * bare_wall or peak >= MAX_GIGABYTES for wall, _, peak in figures.values()):
        sys.exit("The target is missed.")


if __name__ == "__main__":
    main()
