"""Runs an experiment against an invented reference, in which most events reach most others."""

import argparse
import csv
import json
import random
import resource
import sys
import tempfile
import threading
from contextlib import suppress
from itertools import product
from pathlib import Path

import duckdb
import psutil
import tomli_w

from benchmarks.harness import timed

QUALITIES = "price supply quality diversity storage waste transport demand contamination spoilage"
THINGS = (
    "wheat rice timber steel cotton milk fish copper coffee cement sugar rubber paper glass wool salt tea oil cocoa "
    "leather barley maize beef poultry nickel zinc silk honey olive cheese coal sand plastic fertilizer medicine "
    "tobacco wine fruit water fuel"
)
PAIRS, CHAINS = 200, 10


def write_inputs(folder, edge_count):
    draw = random.Random(0)
    regions = (f"region {number}" for number in range(edge_count // 1000))
    events = [
        f"{thing} {quality} in {region}"
        for region, thing, quality in product(regions, THINGS.split(), QUALITIES.split())
    ]
    edges = set()
    while len(edges) < edge_count:
        edges.add(tuple(draw.sample(events, 2)))
    onward = {}
    with (folder / "reference.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(("cause", "effect", "correlation", "statement"))
        for cause, effect in sorted(edges):
            onward.setdefault(cause, []).append(effect)
            sign = "negative" if draw.random() < 0.2 else "positive"
            rows.writerow((cause, effect, sign, f"A study found that {cause} acts on {effect}."))

    def reworded(event):
        return f"{draw.choice(('rising', 'lower', 'the'))} {event}"

    with (folder / "chains.jsonl").open("w") as file:
        for _ in range(PAIRS):
            cause, effect = draw.sample(events, 2)
            middles = [(first, draw.choice(onward[first])) for first in draw.sample(list(onward), CHAINS)]
            chains = [[cause, *map(reworded, middle), effect] for middle in middles]
            print(json.dumps({"cause": cause, "effect": effect, "chains": chains}), file=file)
    experiment = {
        "pairs": {"invented": {"path": "chains.jsonl"}},
        "reference": {"large": {"path": "reference.csv"}},
        "models": {"recorded": {"chains": {"invented": "chains.jsonl"}}},
        "graphs": [{"models": ["recorded"]}],
    }
    (folder / "experiment.toml").write_text(tomli_w.dumps(experiment))
    return len(events)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=100_000)
    edge_count = parser.parse_args().edges
    totals, done = [], threading.Event()

    def add_up_memory():
        while not done.wait(0.5):
            with suppress(psutil.NoSuchProcess):
                totals.append(sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(f"{edge_count:,} edges between {write_inputs(folder, edge_count):,} events", flush=True)
        threading.Thread(target=add_up_memory, daemon=True).start()
        command = [sys.executable, "-m", "knockon.cli", "run", "experiment.toml", "--home", "home"]
        timing = timed(command, folder / "log")
        done.set()
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{timing.seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, "
            f"largest process {timing.peak_megabytes:,.0f} MB, all processes {max(totals) / 1e6:,.0f} MB"
        )
        with duckdb.connect(folder / "home" / "knockon.duckdb", read_only=True) as connection:
            print(connection.sql("SELECT verdict, reason, count(*) FROM link_verdicts GROUP BY ALL ORDER BY ALL"))


if __name__ == "__main__":
    main()
