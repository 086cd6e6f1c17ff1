"""The same single-call prompts through Knockon, Inspect and datatrove: cold, unchanged, and after a kill halfway.

Each is timed from the command's start to its exit. The other two only store the replies; Knockon also builds,
measures, audits and publishes a graph from each.
"""

import argparse
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmarks.harness import CONCURRENCY, LATENCY, invented_pairs, knockon_run, llm_server, timed, write_pairs
from knockon.data_contracts.experiment.graphs import PAPER_SEED
from knockon.data_contracts.experiment.methods import MethodSettings
from knockon.models.graphs.graph import Pair
from knockon.models.graphs.prompts import single_pass_request

JOBS = Path(__file__).resolve().with_name("rival_jobs")


def write_prompts(folder, pairs):
    with (folder / "prompts.jsonl").open("w") as file:
        for number, pair in enumerate(pairs):
            request = single_pass_request(Pair(*pair), MethodSettings(), PAPER_SEED)
            print(json.dumps({"id": str(number), "messages": [asdict(m) for m in request.messages]}), file=file)


def measure(server, command_in, count):
    def run(command, folder):
        server.reset()
        seconds = timed(command, folder / "log").seconds
        return f"{seconds:.1f} s ({server.stats()['requests']:,} requests)"

    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        command = command_in(Path(first))
        cold, unchanged = run(command, Path(first)), run(command, Path(first))
        command = command_in(Path(second))
        server.reset()
        timed(command, Path(second) / "log", kill_when=lambda: server.stats()["requests"] >= count / 2)
        sent = server.stats()["requests"]
        return f"cold {cold}; unchanged {unchanged}; after a kill at {sent:,} requests {run(command, Path(second))}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect", type=Path, metavar="PYTHON", help="of an environment with inspect-ai and openai")
    parser.add_argument("--datatrove", type=Path, metavar="PYTHON", help="of one with datatrove[inference,io]")
    parser.add_argument("--prompts", type=int, default=10_000)
    parser.add_argument("--latency", type=float, default=LATENCY)
    options = parser.parse_args()
    pairs = invented_pairs(options.prompts)

    with llm_server(options.latency) as server:

        def rival(python, job):
            def command_in(folder):
                write_prompts(folder, pairs)
                return [python.absolute(), JOBS / job, server.url, str(CONCURRENCY)]

            return command_in

        tools = {"Knockon": lambda folder: knockon_run(folder, server, write_pairs(folder, pairs))}
        if options.datatrove:
            tools["datatrove"] = rival(options.datatrove, "datatrove_job.py")
        if options.inspect:
            tools["Inspect"] = rival(options.inspect, "inspect_job.py")
        for name, command_in in tools.items():
            print(f"{name}: {measure(server, command_in, options.prompts)}", flush=True)


if __name__ == "__main__":
    main()
