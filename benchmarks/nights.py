"""A corpus that gains a file each night: each night's CPU time, and the workspace beside one made at once."""

import argparse
import csv
import random
import resource
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import tomli_w

from benchmarks.harness import HARMS, HAZARDS

START = datetime(2017, 8, 25, 2)
TOWNS = ["Houston, TX", "Katy, TX", "Baytown, TX", "Rockport, TX", "Beaumont, TX", "Galveston, TX"]
SHAPES = ["{hazard} caused {harm} in {town}", "{harm} due to {hazard}", "{hazard} near {town}", "thinking of {town}"]
EXPERIMENT = {
    "corpora": {"storm": {"path": "dump"}},
    "classifiers": {"reader": {"score": "storm"}},
}


def write_night(folder, night, posts):
    """From 2 a.m. to 2 a.m., so that each file also adds to the last day of the one before."""
    chance, rows = random.Random(night), [("tweet_id", "created_at", "text")]
    for number in range(posts):
        moment = START + timedelta(days=night + number / posts)
        tweet_id = (int(moment.timestamp() * 1000) - 1288834974657 << 22) + chance.getrandbits(22)
        words = {"hazard": chance.choice(HAZARDS), "harm": chance.choice(HARMS), "town": chance.choice(TOWNS)}
        chatter = " ".join(f"w{int(chance.paretovariate(0.3)) % 50_000}" for _ in range(12))
        rows.append(
            (tweet_id, moment.isoformat(timespec="seconds"), f"{chance.choice(SHAPES).format(**words)}. {chatter}")
        )
    with (folder / "dump" / f"night-{night + 1:02}.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def cpu_seconds_of_run(folder, home):
    """Of the run and all its workers."""
    command = [sys.executable, "-m", "knockon.cli", "run", "nights.toml", "--home", home]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(ended.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def megabytes(folder):
    """Hard links count once."""
    files = (path.stat() for path in folder.rglob("*") if path.is_file())
    return sum({file.st_ino: file.st_size for file in files}.values()) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--posts", type=int, default=20_000)
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="nights-"))
    (folder / "dump").mkdir()
    (folder / "nights.toml").write_text(tomli_w.dumps(EXPERIMENT))
    print(f"in {folder}")

    seconds = []
    for night in range(options.nights):
        write_night(folder, night, options.posts)
        seconds.append(cpu_seconds_of_run(folder, "nightly"))
        print(f"night {night + 1}: {seconds[-1]:.1f} s of CPU, {megabytes(folder / 'nightly'):.1f} MB", flush=True)
    print(f"unchanged: {cpu_seconds_of_run(folder, 'nightly'):.1f} s of CPU")
    print(f"at once: {cpu_seconds_of_run(folder, 'once'):.1f} s of CPU, {megabytes(folder / 'once'):.1f} MB")
    print(f"the dump has {megabytes(folder / 'dump'):.1f} MB")
    print(f"the last night takes {seconds[-1] / seconds[1]:.2f} times the CPU of the second")
    print(f"the workspace is {megabytes(folder / 'nightly') / megabytes(folder / 'once'):.2f} times that of one run")


if __name__ == "__main__":
    main()
