"""Writes an experiment's report from the workspace's database."""

import os
from pathlib import Path
from urllib.parse import quote

import duckdb

from ...data_contracts.errors import InputError, KnockonError
from ..export.tables import experiments
from ..export.targets import new_file
from ..lake.records import RunRecord
from ..lake.workspace import Workspace
from ..warehouse.query import Answer, ask, reading
from .packing import script_hash
from .paths import data_docs_path, report_path
from .results import Results, gather_results, kept_results
from .source import Row, Source
from .templates import page_file, page_script, render

_HISTORY = {
    "run_id": "Run",
    "started_at": "Started (UTC)",
    "status": "Status",
    "results_run_id": "Results of",
    "seconds": "Seconds",
    "new_calls": "New calls",
    "new_tokens": "New tokens",
}


def write_report(workspace: Workspace, experiment: str | None = None, target: Path | None = None) -> Path:
    """Builds it anew. The default is the experiment that ran last."""
    with reading(workspace) as connection:
        try:
            known = experiments(connection, experiment)
            latest = ask(connection, "SELECT experiment FROM runs ORDER BY run_id DESC LIMIT 1").rows
            if not known:
                raise InputError(f"{workspace.root} has no runs yet. Run `knockon run`, or give another --home.")
            source = Source(connection, experiment or latest[0][0])
            return _write(
                workspace, source, gather_results(source), target or report_path(workspace, source.experiment)
            )
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise KnockonError(
                f"{workspace.database} was made by another version of Knockon: {str(error).splitlines()[0]}\n"
                "Run the experiment again, which brings the database up to date."
            ) from None


def write_report_of_run(workspace: Workspace, record: RunRecord) -> Path:
    """For the holder of the workspace's lock. What it shows of unchanged results is reused."""
    target = report_path(workspace, record.experiment)
    with reading(workspace) as connection:
        source = Source(connection, record.experiment)
        if record.run_id not in [run["run_id"] for run in source.rows("runs")]:
            raise KnockonError(f"{record.run_id} did not reach the database.")
        return _write(workspace, source, kept_results(source, target.with_name(f".{target.stem}.json")), target)


def _write(workspace: Workspace, source: Source, results: Results, target: Path) -> Path:
    runs = [run | {"seconds": _seconds(run)} for run in source.rows("runs")]
    script = page_script()
    data_docs = data_docs_path(workspace, source.experiment)
    history = Answer(list(_HISTORY.values()), [tuple(run[name] for name in _HISTORY) for run in runs])
    html = render(
        "report.html",
        experiment=source.experiment,
        run=runs[0],
        checks=next(iter(source.rows("checks")), None),
        data_docs=data_docs.exists() and quote(os.path.relpath(data_docs, target.parent)),
        published=source.rows("published"),
        tables=source.tables("report/run") | {"Recent runs": history},
        results=results,
        style="".join(map(page_file, ("page.css", "graphs.css", "findings.css"))),
        script=script,
        script_hashes=[script_hash(script), *results.script_hashes],
    )
    with new_file(target) as partial:
        # The scripts' hashes are of text with these line ends.
        partial.write_text(html, encoding="utf-8", newline="\n")
    return target


def _seconds(run: Row) -> int | None:
    return run["finished_at"] and round((run["finished_at"] - run["started_at"]).total_seconds())
