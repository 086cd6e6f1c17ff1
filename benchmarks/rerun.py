"""Times an experiment in a new workspace, and then its unchanged reruns."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import timed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", type=Path)
    experiment = parser.parse_args().experiment.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "knockon.cli", "run", experiment, "--home", Path(scratch) / "home"]
        for name in ("first run", "rerun", "rerun", "rerun"):
            timing = timed(command, Path(scratch) / "log")
            print(f"{name}: {timing.seconds:.1f} s, largest process {timing.peak_megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
