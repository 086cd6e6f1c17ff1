"""Time and memory of a whole run of single-pass chains, at 1,000 pairs and at 10,000."""

import tempfile
from pathlib import Path

from benchmarks.harness import invented_pairs, knockon_run, llm_server, timed, write_pairs


def main():
    seconds = []
    # With no latency, all of the time is Knockon's own.
    with llm_server(latency=0) as server:
        for count in (1_000, 10_000):
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                timing = timed(knockon_run(folder, server, write_pairs(folder, invented_pairs(count))), folder / "log")
            seconds.append(timing.seconds)
            print(
                f"{count:,} pairs: {timing.seconds:.1f} s, largest process {timing.peak_megabytes:,.0f} MB", flush=True
            )
    print(f"time grew {seconds[1] / seconds[0]:.1f} times")


if __name__ == "__main__":
    main()
