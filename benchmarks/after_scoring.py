"""Times the steps that follow scoring, on generated tweets: `python -m benchmarks.after_scoring`."""

import argparse
import random
import resource
import tempfile
import time
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.data_contracts.event_types import TYPES
from knockon.tasks.classifiers.interval_steps import interval_steps
from tests.fakes.here import run_here
from tests.fakes.scored import Tweet, frames_of, one_test, scored_from

LABELLED_TWEETS = 3000
MODELS = 25


def generated(count):
    """Five days of tweets with one to four events; a third are retweets, and most come from a few of 500 towns."""
    draw = random.Random(0)
    towns = {f"Town{i}": (draw.gauss(29.8, 1), draw.gauss(-95.4, 1)) for i in range(500)}
    names, triggers = list(towns), list(TYPES)
    draw.shuffle(triggers)
    words = ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(5000)]
    tweets = []
    for number in range(count):
        hour, town = 120 * number / count, names[int(len(names) * draw.random() ** 4)]
        if tweets and draw.random() < 1 / 3:
            original = draw.choice(tweets[-2000:])
            tweets.append(Tweet(f"RT @someone: {original.marked}", hour, town, original.links))
            continue
        events = [f"[{triggers[int(len(triggers) * draw.random() ** 4)]}]" for _ in range(draw.randint(1, 4))]
        text = " ".join(f"{' '.join(draw.choices(words, k=5))} {event}" for event in events)
        links = {pair: draw.betavariate(0.5, 1.5) for pair in permutations(range(len(events)), 2)}
        tweets.append(Tweet(text, hour, town, links))
    return frames_of(tweets, towns)


def timed(name, work, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    print(
        f"{name}: {time.process_time() - cpu:.1f} s of CPU, {time.perf_counter() - wall:.1f} s in all, "
        f"peak so far {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"
    )
    return result


def measure(name, steps):
    timed(name, run_here, lambda: steps)
    print(f"  {sum(len(read(step.folder, step.tables[0])) for step in steps):,} rows")


def tested_models(lake):
    frames = generated(LABELLED_TWEETS)
    links, splits = frames["causal_links"], frames["tweets"].select("tweet_id", split=pl.lit("test"))
    for number in range(MODELS):
        noise = np.random.default_rng(number).random(len(links))
        judged = links.with_columns(labelled_causal="is_causal", probability=(pl.col("probability") + noise) / 2)
        judged = judged.with_columns(is_causal=pl.col("probability") >= 0.5)
        yield one_test(lake, {"causal_links": judged, "tweet_splits": splits}, f"model{number % 15}", seed=number)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=167_000)
    tweets = parser.parse_args().tweets
    with tempfile.TemporaryDirectory() as folder:
        lake = Lake(Path(folder))
        measure(f"intervals, {MODELS} models", interval_steps(list(tested_models(lake))))
        for count in (tweets // 10, tweets):
            scored = timed(f"periods and repeats, {count:,} tweets", scored_from, lake, generated(count))
            measure(f"impacts and trends, {count:,} tweets", scored.impacts.steps)
            measure(f"cascades and chains, {count:,} tweets", [step for step in scored.steps if step.tables])


if __name__ == "__main__":
    main()
