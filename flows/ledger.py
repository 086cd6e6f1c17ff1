"""A run's life in the workspace: begun, checked, published or not, and ended."""

import platform
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version

from ..adapters.lake.records import (
    Part,
    RunRecord,
    last_published,
    now,
    read_records,
    same_parts,
    write_record,
)
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.warehouse.refresh import refresh_database
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.tables.catalog import INPUT_TABLES
from ..data_contracts.tables.runs import QUALITY_CHECKS
from ..tasks.publish.check import Check, require_success, store_checks
from ..tasks.publish.sources import check_sources
from .plan import Plan
from .watcher import Watcher

_PACKAGES = (
    "knockon",
    "prefect",
    "dask",
    "duckdb",
    "polars",
    "great-expectations",
    "torch",
    "torch-geometric",
    "transformers",
    "rapidfuzz",
    "openai",
)


@dataclass
class Run:
    """Only for the holder of the workspace's lock."""

    workspace: Workspace
    earlier: list[RunRecord]
    record: RunRecord
    checks: list[Check] = field(default_factory=list)
    input_parts: list[Part] = field(default_factory=list)

    @classmethod
    def begin(cls, workspace: Workspace, experiment: Experiment) -> "Run":
        earlier = read_records(workspace)
        for killed in (record for record in earlier if record.status == "running"):
            killed.status = "interrupted"
            _save(workspace, killed)
        record = RunRecord(
            number=earlier[-1].number + 1 if earlier else 1,
            experiment=experiment.name,
            started_at=now(),
            settings=experiment.model_dump_json(),
            versions={"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
        )
        write_record(workspace, record)
        return cls(workspace, earlier, record)

    def check_sources(self, plan: Plan) -> None:
        """Before any model is paid to work on what is left of a broken file."""
        self.input_parts = [part for part in plan.parts(plan.source_steps) if part.table in INPUT_TABLES]
        self.checks = list(check_sources(plan.experiment, plan.source_steps))
        require_success(self.checks)

    def publish(self, plan: Plan, watcher: Watcher) -> None:
        parts = plan.parts(plan.steps)
        last = last_published(self.earlier, plan.experiment.name)
        if last and same_parts(parts, (part for part in last.parts if part.table != QUALITY_CHECKS.name)):
            results = {"results_run_id": last.run_id}
        else:
            self._audit(parts, watcher)
            results = {
                "results_run_id": self.record.run_id,
                "parts": [*parts, store_checks(self.workspace, self.record.run_id, self.checks)],
                "folders": plan.folders(),
                "ingredients": plan.ingredients(),
            }
        status = "incomplete" if plan.failures else "succeeded"
        record = self.record.model_copy(update={**results, "status": status, "finished_at": now()})
        _save(self.workspace, record)
        self.record = record

    def _audit(self, parts: list[Part], watcher: Watcher) -> None:
        watcher.progress("Auditing", 0)
        from ..tasks.publish.audit import audit

        self.checks += audit(self.workspace, self.record, parts, last_published(self.earlier, self.record.experiment))
        watcher.progress("Auditing", 1)
        require_success(self.checks)

    def fail(self, error: BaseException) -> None:
        """Records what it can: the disk may be full, and `error` is what the user needs to see."""
        with suppress(Exception):
            if self.record.status == "running":
                self.record.status = "failed" if isinstance(error, Exception) else "interrupted"
                self.record.error = str(error) or type(error).__name__
                self.record.finished_at = now()
                if self.checks:
                    checks = store_checks(self.workspace, self.record.run_id, self.checks)
                    self.record.parts = [*self.input_parts, checks]
                    self.record.folders = sorted({part.path.rpartition("/")[0] for part in self.input_parts})
                write_record(self.workspace, self.record)  # first, since counting the calls takes room on the disk
                _save(self.workspace, self.record)
            self.show()

    def show(self) -> None:
        refresh_database(self.workspace, [*self.earlier, self.record])


def _save(workspace: Workspace, record: RunRecord) -> None:
    record.new_calls, record.new_tokens = CallStore(workspace.calls).spent_by(record.run_id)
    write_record(workspace, record)
