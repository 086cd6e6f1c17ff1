"""Kills the run, a worker or a server at seeded random moments, and checks that each trial ends as a calm run does.

    python -m benchmarks.soak --trials 100 --jobs 2

A trial has a new workspace and one kill, and prints one line. `--first SEED --trials 1` repeats a trial, though the
same share of a run's time never falls on quite the same instruction.
"""

import argparse
import csv
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import psutil
import tomli_w

from benchmarks.harness import HAZARDS, invented_pairs, write_pairs
from knockon.adapters.tether import Tethered, free_port
from knockon.data_contracts.tables.catalog import TABLES
from knockon.examples import EXAMPLE
from knockon.flows.environment import set_library_defaults
from tests.fakes.llm_server import FakeServer
from tests.fakes.processes import survivors
from tests.services import wait_until

# Of ten seeds in a row, what each one kills.
VICTIMS = ["run", "worker", "llm", "run", "worker", "run", "sigterm", "prefect", "worker", "run"]
IN_FLIGHT = 4
# Of three seeds in a row, whose experiment also reads posts and trains a classifier, which doubles its time.
WITH_POSTS = [False, False, True]
PATIENCE_SECONDS = 600
# What tells runs apart, however calm they are.
OF_THE_RUN = ["run_id", "made_in_run_id", "latency_seconds", "made_at"]


class Fault(Exception):
    pass


def require(condition, fault):
    if not condition:
        raise Fault(fault)


@dataclass
class Calm:
    tables: dict
    requests: set
    seconds: float


class Study(ExitStack):
    """A workspace, an experiment, and the servers that it needs."""

    def __init__(self, folder, inputs, with_posts):
        super().__init__()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self.folder, self.log = folder, folder / "run.log"
        self.llm = self.enter_context(FakeServer(latency=0.1))
        self.env = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
        model = {"name": "loopback", "url": self.llm.url, "revision": "1", "max_concurrency": IN_FLIGHT}
        experiment = {
            "pairs": {"invented": {"path": str(inputs / "pairs.csv")}},
            "models": {"loopback": model},
            "graphs": [{"method": "mcts", "iterations": 2, "models": ["loopback"]}],
            "compute": {"workers": 1},
        }
        posts = {
            "corpora": {
                "storm": {"path": str(inputs / "posts.csv")},
                "labelled": {"path": str(EXAMPLE.parent / "data" / "tweets.jsonl")},
            },
            "classifiers": {"words": {"model": "word_prior", "train": "labelled", "score": "storm"}},
        }
        (folder / "soak.toml").write_text(tomli_w.dumps(experiment | posts if with_posts else experiment))

    def start(self):
        command = [sys.executable, "-m", "knockon.cli", "run", "soak.toml", "--home", "home"]
        with self.log.open("a") as log:
            run = psutil.Popen(command, cwd=self.folder, env=self.env, stdout=log, stderr=log, start_new_session=True)
        self.callback(kill_group, run)
        return run

    def start_prefect(self):
        """A server in a process of its own, on the same port each time. A run's own server ends only with the run."""
        url = self.env.setdefault("PREFECT_API_URL", f"http://127.0.0.1:{free_port()}/api")
        port = url.removesuffix("/api").rpartition(":")[2]
        command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
        env = self.env | {"PREFECT_HOME": str(self.folder), "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false"}
        log = self.enter_context((self.folder / "prefect.log").open("ab"))
        self.prefect = self.enter_context(Tethered(command, log, env, grace_seconds=0))

        def answers():
            with suppress(OSError):
                return urllib.request.urlopen(f"{url}/health")

        wait_until(answers)

    def tables(self):
        kept = f"COLUMNS(lambda c: c NOT IN {OF_THE_RUN})"
        with duckdb.connect(self.folder / "home" / "knockon.duckdb", read_only=True) as database:
            names = sorted(set(TABLES) - {"runs", "quality_checks"})
            return {name: database.sql(f"SELECT {kept} FROM {name} ORDER BY ALL").fetchall() for name in names}

    def requests(self):
        return [json.dumps(body, sort_keys=True) for body in self.llm.requests]


def kill_group(run):
    if run.poll() is None:
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()


def write_inputs(folder):
    write_pairs(folder, invented_pairs(8))
    posts = [
        (number, f"{HAZARDS[number % 8]} closed road {number} in Boulder, CO", f"2013-09-{11 + number % 3} 10:00")
        for number in range(60)
    ]
    with (folder / "posts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text", "time"), *posts])


def finish(run):
    try:
        return run.wait(PATIENCE_SECONDS)
    except psutil.TimeoutExpired:
        raise Fault("the run hangs") from None


def calm_run(inputs, with_posts, number=0):
    with Study(inputs / f"calm-{number}", inputs, with_posts) as study:
        started = time.monotonic()
        require(finish(study.start()) == 0, f"a calm run fails:\n{study.log.read_text()}")
        calm = Calm(study.tables(), set(study.requests()), time.monotonic() - started)
    require(calm.tables["graph_edges"] and bool(calm.tables["causal_links"]) == with_posts, "a calm run lacks results")
    return calm


def children(run):
    with suppress(psutil.NoSuchProcess):
        return [child.as_dict(["pid", "cmdline"]) for child in run.children(recursive=True)]
    return []


def strike(victim, study, run, is_due):
    """Returns the processes that the run had then, or None if the run ended first."""
    while run.poll() is None:
        if is_due():
            family = children(run)
            workers = [child["pid"] for child in family if "--multiprocessing-fork" in (child["cmdline"] or ())]
            if victim == "llm":
                study.llm.restart(downtime=1)
            elif victim == "prefect":
                study.prefect.stop()
                study.start_prefect()
            elif victim != "worker":
                run.send_signal(signal.SIGTERM if victim == "sigterm" else signal.SIGKILL)
            elif workers:
                os.kill(workers[0], signal.SIGKILL)
            if victim != "worker" or workers:
                return [child["pid"] for child in family]
        time.sleep(0.02)
    return None


def trial(seed, inputs, calms):
    """Says what was killed, and when. Raises `Fault`, and then leaves the trial's folder."""
    chance, victim = random.Random(seed), VICTIMS[seed % len(VICTIMS)]
    with_posts = WITH_POSTS[seed % len(WITH_POSTS)]
    while True:
        with Study(inputs / f"seed-{seed}", inputs, with_posts) as study:
            if told := attempt(victim, chance.random(), study, calms[with_posts]):
                break
    shutil.rmtree(study.folder)
    return told


def attempt(victim, share, study, calm):
    if victim == "prefect":
        study.start_prefect()
    run, started = study.start(), time.monotonic()
    asked = 0

    def is_due():
        nonlocal asked
        asked = len(study.llm.requests)
        # The model's server can be missed only while it is being asked.
        return share < (asked / len(calm.requests) if victim == "llm" else (time.monotonic() - started) / calm.seconds)

    family = strike(victim, study, run, is_due)
    status = finish(run)
    if family is None:
        require(status == 0, f"exit status {status} before any kill")
        return None
    told = f"{victim} at {share:.0%}, {asked} of {len(calm.requests)} requests in: exit status {status}"
    require(not survivors(family, seconds=60), f"{told}; processes outlive the run")
    require(status == 0 or victim not in ("worker", "llm"), f"{told}; the run should have gone on")
    if status != 0:
        require(finish(study.start()) == 0, f"{told}; the rerun fails")
    require("Traceback" not in study.log.read_text(), f"{told}; a traceback")
    differing = [name for name, rows in study.tables().items() if rows != calm.tables[name]]
    require(not differing, f"{told}; {differing} differ from a calm run's")
    requests = study.requests()
    require(set(requests) == calm.requests, f"{told}; other requests than a calm run's")
    repeated = len(requests) - len(calm.requests)
    require(repeated <= IN_FLIGHT, f"{told}; {repeated} requests were sent again, with {IN_FLIGHT} in flight")
    return f"{told}, {repeated} sent again"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first trial's seed")
    parser.add_argument("--jobs", type=int, default=1, help="trials at a time")
    options = parser.parse_args()
    set_library_defaults()
    inputs = Path(tempfile.mkdtemp(prefix="soak-"))
    write_inputs(inputs)

    def judge(seed):
        try:
            verdict, told = "equal", trial(seed, inputs, calms)
        except Fault as fault:
            verdict, told = "FAULT", f"{fault} (see {inputs / f'seed-{seed}'})"
        print(f"seed {seed}: {verdict}: {told}", flush=True)
        return verdict

    with ThreadPoolExecutor(options.jobs) as jobs:
        # As many as will run together, so that the time is that of a trial's run.
        calms = {}
        for with_posts in (False, True):
            runs = jobs.map(partial(calm_run, inputs, with_posts), range(options.jobs))
            calms[with_posts] = max(runs, key=lambda calm: calm.seconds)
            print(f"a calm run{' with posts' * with_posts} takes {calms[with_posts].seconds:.0f} s", flush=True)
        verdicts = Counter(jobs.map(judge, range(options.first, options.first + options.trials)))
    print(f"{verdicts['equal']} of {options.trials} trials ended equal to a calm run")
    if verdicts["FAULT"]:
        sys.exit(1)
    shutil.rmtree(inputs)


if __name__ == "__main__":
    main()
