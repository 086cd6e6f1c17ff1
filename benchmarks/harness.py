"""What the pipeline's benchmarks share: a loopback LLM server in its own process, and timed commands."""

import csv
import json
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice, product

import psutil
import tomli_w

SLOTS = 64
LATENCY = 0.2
# Every client holds half as many requests again as the server has slots, so that a freed slot finds one waiting.
CONCURRENCY = 96

HAZARDS = ["heavy rain", "drought", "wildfire", "heat wave", "storm surge", "frost", "earthquake", "landslide"]
HARMS = ["power cuts", "food prices", "asthma", "school closures", "job losses"]


class Server:
    def __init__(self, url):
        self.url = url
        self._stats = f"{url.removesuffix('/v1')}/stats"

    def stats(self):
        return json.load(urllib.request.urlopen(self._stats))

    def reset(self):
        urllib.request.urlopen(urllib.request.Request(self._stats, method="DELETE"))

    def busy_share(self):
        stats = self.stats()
        return stats["busy_slot_seconds"] / stats["slots"] / (stats["last_reply_at"] - stats["first_request_at"])


@contextmanager
def llm_server(latency=LATENCY):
    command = [sys.executable, "-m", "tests.fakes.llm_server", "--slots", str(SLOTS), "--latency", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.stdout.readline().strip())
        finally:
            process.terminate()


def invented_pairs(count):
    places = (f"district {number}" for number in range(count))
    return [(f"{hazard} in {place}", harm) for place, hazard, harm in islice(product(places, HAZARDS, HARMS), count)]


def write_pairs(folder, pairs):
    with (folder / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("cause", "effect"), *pairs])
    return {"invented": {"path": "pairs.csv"}}


def knockon_run(folder, server, pairs, **graphs):
    """Writes an experiment with one served model, and returns the command that runs it."""
    model = {"name": "loopback", "url": server.url, "revision": "1", "max_concurrency": CONCURRENCY}
    experiment = {"pairs": pairs, "models": {"loopback": model}, "graphs": [{"models": ["loopback"], **graphs}]}
    (folder / "experiment.toml").write_text(tomli_w.dumps(experiment))
    return [sys.executable, "-m", "knockon.cli", "run", folder / "experiment.toml", "--home", folder / "home"]


@dataclass
class Timing:
    seconds: float
    peak_megabytes: float  # of the largest process, sampled four times a second


def timed(command, log, kill_when=lambda: False):
    """Runs a command to its end, or kills it and its children as soon as `kill_when` holds."""
    with log.open("a") as file:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=file, stderr=file, cwd=log.parent)
        while True:
            with suppress(subprocess.TimeoutExpired):
                if process.wait(0.25):
                    sys.exit(f"{command} failed:\n{log.read_text()[-3000:]}")
                return Timing(time.perf_counter() - started, peak / 1e6)
            must_die = kill_when()
            for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, member.memory_info().rss)
                    if must_die:
                        member.kill()
            if must_die:
                process.wait()
                return None
