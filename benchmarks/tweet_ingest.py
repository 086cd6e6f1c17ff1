"""Ingest against a bare DuckDB query that merges and samples the same generated JSON Lines file.

    python -m benchmarks.tweet_ingest [--tweets 8350000] [--sample chronological] [--folder DIR]

At full size the file takes 5 GB of disk, and ingest's staged copy up to 1 GB more.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from knockon.adapters.lake.lake import Lake
from knockon.data_contracts.experiment.tweets import CorpusSpec
from knockon.tasks.inputs.posts import merged_posts, post_files
from knockon.tasks.step import run_here

SAMPLE_EVERY = 50
MAX_RATIO = 2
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
    SAMPLED
) TO $target
"""
SAMPLES = {
    "hash": "WHERE ('0x' || left(md5(tweet_id), 15))::BIGINT % $every = 0",
    "chronological": "QUALIFY (row_number() OVER (ORDER BY posted_at, tweet_id) - 1) % $every = 0",
}


def generate(file, tweets):
    duckdb.execute("SET enable_progress_bar = false").execute(GENERATE, {"tweets": tweets, "file": str(file)})


def bare(file, sample, folder):
    parameters = {"file": str(file), "every": SAMPLE_EVERY, "target": str(folder / "tweets.parquet")}
    duckdb.execute("SET enable_progress_bar = false").execute(BARE.replace("SAMPLED", SAMPLES[sample]), parameters)


def ingest(files, spec):
    run_here(lambda: merged_posts("tweets", spec, files).steps)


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
    parser.add_argument("--sample", choices=SAMPLES, default="hash")
    parser.add_argument("--folder", help="where the scratch files go")
    options = parser.parse_args()
    with TemporaryDirectory(dir=options.folder) as scratch:
        file = Path(scratch) / "tweets.jsonl"
        in_new_process(generate, file, options.tweets)
        print(f"{options.tweets:,} tweets, {file.stat().st_size / 1e9:.2f} GB")
        # A file's fingerprint is remembered only once it has stood still for a moment.
        time.sleep(4)
        spec = CorpusSpec(path=file, sample_every=SAMPLE_EVERY, sample=options.sample)
        started = time.process_time()
        files = post_files(Lake(Path(scratch) / "lake"), "tweets", spec)
        print(f"the file's fingerprint, taken once: {time.process_time() - started:.1f} CPU s")
        figures, kept = [], []
        for work, arguments, results in (
            (bare, (file, options.sample, Path(scratch)), "tweets.parquet"),
            (ingest, (files, spec), "lake/post_days/*/tweets.parquet"),
        ):
            figures.append(in_new_process(work, *arguments))
            kept.append(set(duckdb.read_parquet(f"{scratch}/{results}").select("tweet_id").fetchall()))
            wall, cpu, peak = figures[-1]
            print(f"{work.__name__:<7}{len(kept[-1]):>9,} kept {wall:6.1f} s {cpu:6.1f} CPU s {peak:5.2f} GB")
    (bare_wall, bare_cpu, _), (wall, cpu, peak) = figures
    print(f"ratio {wall / bare_wall:.2f} (CPU {cpu / bare_cpu:.2f})")
    print(f"target: a ratio of at most {MAX_RATIO}, in under {MAX_GIGABYTES} GB")
    if kept[0] != kept[1]:
        sys.exit("The two samples differ.")
    if wall > MAX_RATIO * bare_wall or peak >= MAX_GIGABYTES:
        sys.exit("The target is missed.")


if __name__ == "__main__":
    main()
