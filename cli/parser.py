"""Every command and its arguments."""

import argparse
from functools import partial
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
    command = partial(_add_command, commands)

    run = command("run", "bring every result of an experiment up to date")
    run.add_argument("experiment", nargs="?", type=Path, help="a TOML file (default: the bundled example)")

    plan = command("plan", "say what a run would do, why, and about how many LLM calls it takes", formats=True)
    plan.add_argument("experiment", nargs="?", type=Path, help="a TOML file (default: the bundled example)")

    init = command("init", "write a commented starter experiment and its input files")
    init.add_argument("folder", nargs="?", type=Path, default=Path(), help="where to write (default: here)")

    sql = command("sql", "run a read-only query", formats=True)
    sql.add_argument("query", help='for example "SHOW TABLES"')

    cookbook = command("cookbook", "answer a common question with a ready-made query", formats=True)
    cookbook.add_argument("name", nargs="?", help="a query's name (default: list them)")
    cookbook.add_argument("--sql", action="store_true", help="print the query, and don't run it")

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

    _add_exports(command("export", "write graphs, tables or a trained classifier for other tools"))

    fetch = command("fetch", "download a public data set, check it, and print its terms and citation")
    fetch.add_argument("names", nargs="+", choices=("polaris", "ipcc", "eventstoryline"), help="one or more")
    fetch.add_argument("--to", type=Path, default=Path("data"), metavar="FOLDER", help="default: ./data")
    fetch.add_argument("--mirror", metavar="URL", help="a server that has the same paths as https://github.com")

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


def _add_command(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, summary: str, formats: bool = False
) -> argparse.ArgumentParser:
    added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    added.add_argument("--home", metavar="DIR", default=argparse.SUPPRESS, help=_HOME)
    if formats:
        added.add_argument("--format", choices=("table", "csv", "json"), default="table")
    return added


def _add_exports(export: argparse.ArgumentParser) -> None:
    command = partial(_add_command, export.add_subparsers(dest="what", metavar="WHAT", required=True))

    graphs = command("graphs", "graphs as GraphML, DOT or node-link JSON")
    where = "a new folder or, for one graph, a .graphml, .dot or .json file"
    graphs.add_argument("--to", type=Path, required=True, metavar="PATH", help=where)
    graphs.add_argument("--format", choices=("graphml", "dot", "json"), help="for a folder (default: graphml)")
    only = graphs.add_argument_group("filters")
    only.add_argument("--dataset", metavar="NAME", help="a [pairs] section")
    only.add_argument("--pair", metavar="ID", help="a pair_id")
    only.add_argument("--cause", metavar="TEXT", help="pairs whose cause holds this, in any letter case")
    only.add_argument("--effect", metavar="TEXT", help="the same for the effect")
    only.add_argument("--model", metavar="NAME", help="a model or a crowd")
    only.add_argument("--method", choices=("end_to_end", "chains", "mcts"))
    only.add_argument("--mode", choices=("clean", "paper"))
    only.add_argument("--graph", metavar="ID", help="a graph_id")

    table = command("table", "a table or a view as CSV or Parquet")
    table.add_argument("name", help="such as graph_edges or history.graph_edges")
    query = command("query", "a query's rows as CSV or Parquet")
    query.add_argument("query", help="read-only SQL")
    for rows in (table, query):
        rows.add_argument("--to", type=Path, required=True, metavar="FILE", help="a .csv or .parquet file")

    papers = command("papers", "the papers' tables, with your results, as Markdown or LaTeX")
    names = "methods, structure, validity, pairs, baselines or ablations (default: all that have results)"
    papers.add_argument("names", nargs="*", metavar="TABLE", help=names)
    papers.add_argument("--to", type=Path, metavar="FILE", help="default: standard output")
    papers.add_argument("--format", choices=("markdown", "latex"), help="default: markdown, or latex for a .tex file")

    classifier = command("classifier", "a trained classifier, for another experiment's `saved` key")
    classifier.add_argument("name", help="its name in the experiment file, or a classifier_id")
    classifier.add_argument("--to", type=Path, required=True, metavar="FOLDER", help="a new folder")
    classifier.add_argument("--seed", type=int, metavar="N", help="default: the first of its seeds")

    for results in (only, table, papers, classifier):
        results.add_argument("--experiment", metavar="NAME", help="default: any")
