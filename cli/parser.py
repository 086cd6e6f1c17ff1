"""Every command and its arguments."""

import argparse
from importlib.metadata import version
from pathlib import Path

_HOME = "the workspace folder (default: $KNOCKON_HOME, or ./knockon-data)"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="knockon",
        description="Finds knock-on effects in text, and lands them in tables that you query with SQL.",
        epilog="Exit status: 0 done, 1 some work or check failed, 2 bad usage or input.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"knockon {version('knockon')}")
    parser.add_argument("--home", metavar="DIR", help=_HOME)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, formats: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.add_argument("--home", metavar="DIR", default=argparse.SUPPRESS, help=_HOME)
        if formats:
            added.add_argument("--format", choices=("table", "csv", "json"), default="table")
        return added

    run = command("run", "bring every result of an experiment up to date")
    run.add_argument("experiment", nargs="?", type=Path, help="a TOML file (default: the bundled example)")

    plan = command("plan", "say what a run would do, why, and about how many LLM calls it takes", formats=True)
    plan.add_argument("experiment", nargs="?", type=Path, help="a TOML file (default: the bundled example)")

    init = command("init", "write a commented starter experiment and its input files")
    init.add_argument("folder", nargs="?", type=Path, default=Path(), help="where to write (default: here)")

    sql = command("sql", "run a read-only query", formats=True)
    sql.add_argument("query", help='for example "SHOW TABLES"')

    command("status", "show runs, failures, rejected rows and checks")

    explain = command("explain", "show how a cause leads to an effect, as one graph")
    explain.add_argument("cause")
    explain.add_argument("effect")
    explain.add_argument("--model", help="a model or crowd of the workspace or of --experiment, or a model id")
    where = explain.add_mutually_exclusive_group()
    where.add_argument("--experiment", type=Path, metavar="FILE", help="ask a model that this file defines")
    where.add_argument("--url", help="ask --model on this OpenAI-compatible server")
    explain.add_argument("--method", choices=("end_to_end", "chains", "mcts"), help="default: chains")
    explain.add_argument("--mode", choices=("clean", "paper"), help="default: clean")
    explain.add_argument("--iterations", type=int, metavar="N", help="for mcts; default: 10")
    explain.add_argument("--seed", type=int, metavar="N", help="default: 256")

    compare = command("compare", "set two models or two runs side by side, pair by pair")
    side = "a model, a run's number, previous, latest, or MODEL@RUN"
    compare.add_argument("a", metavar="A", help=side)
    compare.add_argument("b", metavar="B", help="the same; differences are B minus A")
    compare.add_argument("--rows", type=int, default=10, metavar="N", help="rows in each list (default: 10)")

    review = command("review", "write a corpus's least certain pairs to a spreadsheet, for a person to correct")
    review.add_argument("corpus", help="a corpus that a classifier has scored")
    review.add_argument("--to", type=Path, required=True, metavar="FILE", help="an .xlsx or .csv file")
    review.add_argument("--pairs", type=int, default=200, metavar="N", help="about how many pairs (default: 200)")
    review.add_argument("--classifier", metavar="NAME", help="where several scored the corpus")
    review.add_argument("--experiment", metavar="NAME", help="where several have the corpus")

    report = command("report", "write the HTML report again, and print its path")
    report.add_argument("--experiment", metavar="NAME", help="default: the one that ran last")
    report.add_argument("--to", type=Path, metavar="FILE", help="default: in the workspace's reports folder")

    schedule = command("schedule", "rerun an experiment on a schedule, as a Prefect deployment")
    schedule.add_argument("experiment", type=Path, help="a TOML file, read anew for each run")
    when = schedule.add_mutually_exclusive_group(required=True)
    when.add_argument("--cron", metavar="EXPRESSION", help='for example "0 2 * * *", each night at two')
    when.add_argument("--every", type=int, metavar="SECONDS", help="a fixed interval")
    schedule.add_argument("--timezone", default="UTC", help="for --cron, such as Europe/London (default: UTC)")

    prune = command("prune", "remove old runs' results")
    prune.add_argument("--keep", type=int, required=True, metavar="N", help="published runs to keep per experiment")
    prune.add_argument("--replies", action="store_true", help="also remove the LLM replies that no kept run uses")
    prune.add_argument("--dry-run", action="store_true", help="say what would go, and remove nothing")

    command("install-vllm", 'install vLLM in an environment of its own, for serve = "vllm"')
    return parser
