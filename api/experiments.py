"""Runs an experiment, and hands back its tables."""

import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ..adapters.interrupts import interruptible_by_ctrl_c
from ..adapters.lake.records import RunRecord, read_records
from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import read_experiment
from ..adapters.report.paths import report_path
from ..adapters.sql_text import identifier
from ..data_contracts.errors import InputError, KnockonError
from ..data_contracts.experiment.experiment import suggestion
from ..data_contracts.paths import expanded
from ..data_contracts.tables.catalog import TABLES, VIEWS

_NAMES = sorted({*TABLES, *VIEWS})


@dataclass(frozen=True, eq=False)
class Results(Mapping[str, pl.DataFrame]):
    """One run's tables and views by name. Each is read when it is asked for, and later runs don't change it."""

    experiment: str
    # The run that published them, which is an earlier one where nothing has changed.
    run_id: str
    # "succeeded", or "incomplete" where a model failed or a budget ran out.
    status: str
    report: Path
    home: Path

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in _NAMES:
            raise KeyError(f"No table is named {name!r}. {suggestion(str(name), _NAMES)}")
        query = f"SELECT * EXCLUDE (experiment, run_id) FROM history.{identifier(name)} WHERE run_id = ?"
        return self.sql(query, self.run_id)

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)

    def __contains__(self, name: object) -> bool:
        return name in _NAMES

    def sql(self, query: str, *parameters: Any) -> pl.DataFrame:
        """As `knockon sql`: over the latest results of every experiment in the workspace."""
        import duckdb

        from ..adapters.warehouse.query import reading

        with interruptible_by_ctrl_c(), reading(Workspace.at(self.home)) as connection:
            try:
                rows = connection.sql(query, params=parameters)
                return pl.DataFrame() if rows is None else pl.DataFrame(rows.to_arrow_table())
            except duckdb.Error as error:
                raise InputError(str(error)) from None


def run(experiment: str | Path, *, home: str | Path | None = None, retry_failed: bool = False) -> Results:
    """Does what `knockon run` does, with its progress on standard error."""
    from ..adapters.warehouse.summary import closing_line  # DuckDB, which the rest of the API does without

    file, workspace = expanded(experiment).resolve(), Workspace.at(home)
    name, known = read_experiment(file).name, len(read_records(workspace))
    # In this process, Dask's workers would each run the caller's script again.
    command = [sys.executable, "-P", "-m", "knockon.cli", "run", str(file), "--home", str(workspace.root)]
    status, said = _relayed(command + ["--retry-failed"] * retry_failed)
    own = [record for record in read_records(workspace)[known:] if record.experiment == name]
    record: RunRecord | None = own[-1] if own else None
    if not (record and record.results_run_id and record.status in ("succeeded", "incomplete")):
        message = (record and record.error) or said.rpartition("error: ")[2].strip()
        raise (InputError if status == InputError.exit_status else KnockonError)(message or "The run was killed.")
    if record.status == "incomplete":
        warnings.warn(closing_line(record), stacklevel=2)
    return Results(name, record.results_run_id, record.status, report_path(workspace, name), workspace.root)


def _relayed(command: list[str]) -> tuple[int, str]:
    """Through `sys.stderr`, which a notebook has replaced."""
    lines = []
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace"
    ) as process:
        try:
            for line in process.stderr or ():
                lines.append(line)
                sys.stderr.write(line)
        except BaseException:
            process.terminate()
            process.communicate()
            raise
    return process.returncode, "".join(lines)
