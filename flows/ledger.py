"""A run's life in the workspace: begun, checked, published or not, and ended."""

import os
import platform
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from ..adapters.interrupts import unwrapping_interrupts
from ..adapters.lake.memo import Memo
from ..adapters.lake.records import Part, RunRecord, last_published, now, read_records, same_parts, write_record
from ..adapters.lake.user_files import user_files
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.identities import Identities
from ..adapters.progress import listening
from ..adapters.readers.experiment_file import read_experiment
from ..adapters.report.writing import write_report_of_run
from ..adapters.warehouse.refresh import commit
from ..data_contracts.errors import InputError
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.tables.catalog import INPUT_TABLES
from ..data_contracts.tables.runs import QUALITY_CHECKS
from ..data_contracts.tables.sources import SOURCE_ROWS
from ..tasks.graphs.forgetting import forget_unbacked_drafts, withdraw_failed_pairs
from ..tasks.publish.check import Check, require_success, store_checks
from ..tasks.publish.sources import check_sources
from ..tasks.publish.whole import whole_parts
from .plan import BUILD_GRAPHS, Plan
from .watcher import Watcher, warnings_to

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
    "onnxruntime",
    "rapidfuzz",
)


@contextmanager
def running(
    experiment_file: Path,
    workspace: Workspace,
    watcher: Watcher,
    retry_failed: bool,
    on_report: Callable[[Path], None] | None = None,
) -> Iterator["Run"]:
    """Yields a planned run under the workspace's lock. However it ends, it is on record, with its report."""
    with listening(warnings_to(watcher)):
        experiment = read_experiment(experiment_file)
    with listening(warnings_to(watcher)), workspace.locked():
        run = Run.begin(experiment, experiment_file.resolve(), workspace, watcher)
        try:
            with unwrapping_interrupts():
                run.draw_plan(experiment, retry_failed)
                yield run
        except BaseException as error:
            run.fail(error)
            if isinstance(error, Exception):  # whoever interrupts a run does not want to wait
                run.leave_report(on_report)
            raise
        run.leave_report(on_report)


@dataclass
class Run:
    workspace: Workspace
    watcher: Watcher
    earlier: list[RunRecord]
    record: RunRecord
    plan: Plan = field(init=False)
    checks: list[Check] = field(default_factory=list)
    _input_parts: list[Part] = field(default_factory=list)
    # None where the last published results still stand.
    _audited: list[Part] | None = None

    @classmethod
    def begin(cls, experiment: Experiment, file: Path, workspace: Workspace, watcher: Watcher) -> "Run":
        earlier = read_records(workspace)
        _require_own_name(experiment.name, file, workspace, earlier)
        for killed in (record for record in earlier if record.status == "running"):
            killed.status = "interrupted"
            write_record(workspace, _with_calls(killed, workspace))
        record = RunRecord(
            number=earlier[-1].number + 1 if earlier else 1,
            experiment=experiment.name,
            experiment_file=os.path.relpath(file, workspace.root),
            started_at=now(),
            settings=experiment.model_dump_json(),
            versions={"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
        )
        write_record(workspace, record)
        return cls(workspace, watcher, earlier, record)

    def draw_plan(self, experiment: Experiment, retry_failed: bool) -> None:
        CallStore(self.workspace.calls).compact()
        forget_unbacked_drafts(self.workspace)
        identities = Identities(self.workspace, asks_servers=True)
        self.plan = Plan(experiment, self.workspace, identities, last_published(self.earlier, experiment.name))
        identities.save()
        user_files(self.workspace.lake).save()
        if retry_failed:
            withdraw_failed_pairs(self.workspace, self.plan.graphs.sets)
            self.plan.draw([BUILD_GRAPHS])
        for folder in {memo.folder for step in self.plan.steps if step.memos and not step.done for memo in step.memos}:
            Memo(folder).set_damage_aside()

    def check_sources(self) -> None:
        """Before any model is paid to work on what is left of a broken file."""
        steps = [step for step in self.plan.steps if set(step.tables) & set(INPUT_TABLES) and step.done]
        self._input_parts = [part for part in self.plan.parts(steps) if part.table in INPUT_TABLES]
        self.checks = list(check_sources(self.plan.experiment, [s for s in steps if SOURCE_ROWS.name in s.tables]))
        require_success(self.checks)

    def audit(self) -> None:
        """Checks the results that differ from the last run's."""
        plan, last = self.plan, self.plan.last
        self.check_sources()
        earlier = [part for part in last.parts if part.table != QUALITY_CHECKS.name] if last else []
        parts = plan.parts(step for step in plan.steps if step.key not in plan.blocked)
        if plan.failed:
            parts = whole_parts(parts, (step for step in plan.steps if step.key in plan.blocked), earlier)
        if not (last and same_parts(parts, earlier)):
            from ..tasks.publish.audit import audit  # seconds of imports, which an unchanged rerun is spared

            self.watcher.progress("audit", 0)
            self.checks += audit(self.workspace, self.record, parts, last)
            self.watcher.progress("audit", 1)
            require_success(self.checks)
            self._audited = parts

    def publish(self) -> None:
        """Puts the audited results in the database, and the run on record."""
        plan, record = self.plan, _with_calls(self.record, self.workspace).model_copy()
        record.results_run_id = plan.last.run_id if plan.last else None
        if self._audited is not None:
            record.results_run_id = record.run_id
            record.parts = [*self._audited, store_checks(self.workspace, record.run_id, self.checks)]
            record.folders = sorted(plan.folders().union(plan.last.folders if plan.last and plan.failed else ()))
            record.ingredients = plan.ingredients()
        record.status = "incomplete" if plan.failed or plan.has_unanswered_pairs else "succeeded"
        record.error = "\n".join(f"{step.name}: {error}" for step, error in plan.failed.values()) or None
        record.finished_at = now()
        commit(self.workspace, [*self.earlier, record])
        self.record = record

    def fail(self, error: BaseException) -> None:
        """Records what it can: the disk may be full, and `error` is what the user needs to see."""
        record = self.record
        if record.status == "running":
            record.status = "failed" if isinstance(error, Exception) else "interrupted"
            record.error, record.finished_at = str(error) or type(error).__name__, now()
            with suppress(Exception):
                write_record(self.workspace, record)  # first, since all that follows takes room on the disk
                if self.checks:
                    record.parts = [*self._input_parts, store_checks(self.workspace, record.run_id, self.checks)]
                    record.folders = sorted({part.path.rpartition("/")[0] for part in self._input_parts})
                commit(self.workspace, [*self.earlier, _with_calls(record, self.workspace)])

    def leave_report(self, on_report: Callable[[Path], None] | None) -> None:
        try:
            path = write_report_of_run(self.workspace, self.record)
        except Exception as error:  # the run is on record by now, and its own outcome is what counts
            self.watcher.warn(f"This run's report was not written: {error}\n`knockon report` tries again.")
        else:
            if on_report:
                on_report(path)


def _with_calls(record: RunRecord, workspace: Workspace) -> RunRecord:
    record.new_calls, record.new_tokens = CallStore(workspace.calls).spent_by(record.run_id)
    return record


def _require_own_name(name: str, file: Path, workspace: Workspace, earlier: list[RunRecord]) -> None:
    """A name that merely comes from the file's stem gives no right to another file's results."""
    last = next((r for r in reversed(earlier) if r.experiment == name and r.results_run_id), None)
    if last and last.experiment_file and "name" not in tomllib.loads(file.read_text("utf-8-sig")):
        other = (workspace.root / last.experiment_file).resolve()
        if other != file and other.is_file():
            raise InputError(
                f"{file}: this workspace already holds results named {name!r}, of {other}. Put another `name` at the "
                f"top of this file to keep both, or name = {name!r} to replace them."
            )
