"""What a run may start next. The order comes from the steps' arguments, and from nothing else."""

from dataclasses import dataclass, field

from ..data_contracts.errors import InputError, joined
from ..data_contracts.tables.sources import SOURCE_ROWS
from ..tasks.asking import PASSING_FAULTS, Unanswered
from ..tasks.step import Step
from .jobs import Capacity, Job, jobs_of
from .ledger import Run
from .plan import FLOWS, INGEST


@dataclass
class Agenda:
    """For one thread at a time."""

    run: Run
    # Under way since before the run had a cluster.
    begun: Job | None = None
    # A failure after which nothing is published. Other branches still finish, since their work is kept.
    fatal: Exception | None = None
    # Divided into jobs and not yet finished, by flow. `_started` of them have been given to Dask.
    _open: dict[Job, str] = field(default_factory=dict)
    _started: set[Job] = field(default_factory=set)
    _made: set[str] = field(default_factory=set)
    _waiting: dict[str, Step] = field(default_factory=dict)
    # The flows whose results call for a new plan.
    _moved: set[str] = field(default_factory=set)
    _sources_pass: bool | None = None

    def __post_init__(self) -> None:
        if self.begun:
            self._open[self.begun] = self.run.plan.flow_of[self.begun.steps[0].key]
        self._list_waiting()

    def flows_to_start(self) -> set[str]:
        return {*self._ready_by_flow(), *self._open.values()}

    def _ready_by_flow(self) -> dict[str, list[Step]]:
        ready: dict[str, list[Step]] = {}
        for step in self._ready():
            ready.setdefault(self.run.plan.flow_of[step.key], []).append(step)
        return ready

    def has_work(self, flow: str) -> bool:
        """Whether the flow has jobs, or steps that may yet become ready."""
        self._catch_up()
        flows = (self.run.plan.flow_of[key] for key in self._waiting)
        return flow in self._open.values() or (flow in flows and bool(self._open or self._ready()))

    def take(self, flow: str, capacity: Capacity) -> list[Job]:
        """The flow's jobs that can start now."""
        alike: dict[tuple[str, ...], list[Step]] = {}
        for step in self._ready_by_flow().get(flow, ()):
            alike.setdefault((step.stage, step.subject, "" if step.partition else step.key), []).append(step)
        for steps in alike.values():
            if not self._turns(steps[0]) & self._turns(*(job.steps[0] for job in self._open)):
                self._open |= dict.fromkeys(jobs_of(steps, capacity, self.run.plan.experiment.budget.is_set), flow)
                for step in steps:
                    del self._waiting[step.key]

        jobs = []
        for job in [job for job, owner in self._open.items() if owner == flow and job not in self._started]:
            if job.steps[0].needs_machine:
                busy = {other.worker.host for other in self._started if other.worker}
                free = [worker for worker in capacity.machines if worker.host not in busy]
                gpus = capacity.grant(job.steps[0].vllm_gpus)
                if not (worker := next((worker for worker in free if worker.gpus >= gpus), None)):
                    continue
                job.worker = worker
            self._started.add(job)
            jobs.append(job)
        return jobs

    def put_back(self, job: Job) -> None:
        self._started.remove(job)

    def is_last_of_its_step(self, job: Job) -> bool:
        return sum(other.steps[0] is job.steps[0] for other in self._open) == 1

    def finish(self, job: Job, error: Exception | None) -> None:
        plan, flow = self.run.plan, self._open.pop(job)
        self._started.remove(job)
        if isinstance(error, Unanswered):
            plan.unanswered |= error.reasons
        elif error:
            plan.failed |= {step.key: (step, error) for step in job.steps if step.items is not None or not step.done}
            self._moved.update(FLOWS)
            if isinstance(error, InputError) and isinstance(self.fatal, InputError):
                self.fatal = joined([self.fatal, error])
            elif not isinstance(error, PASSING_FAULTS):
                self.fatal = self.fatal or error
        self._made.update(step.key for step in job.steps if step.items is None and step.key not in plan.failed)
        if any(step.shapes_plan for step in job.steps):
            self._moved.add(flow)
        if self._sources_pass and any(SOURCE_ROWS.name in step.tables for step in job.steps):
            self._sources_pass = None

    def _ready(self) -> list[Step]:
        self._catch_up()
        unfinished = self._waiting.keys() | {step.key for job in self._open for step in job.steps}
        return [
            step
            for step in self._waiting.values()
            if not any(need.key in unfinished for need in step.upstream)
            # No model is paid or loaded for what is left of a broken file.
            and (self._sources_pass or not (step.asks or step.uses_model))
        ]

    def _catch_up(self) -> None:
        plan = self.run.plan
        if self._moved:
            plan.draw(self._moved)
            self._moved = set()
            self._list_waiting()
        is_reading = INGEST in self._open.values() or any(plan.flow_of[key] == INGEST for key in self._waiting)
        if self._sources_pass is None and not is_reading:
            try:
                self.run.check_sources()
                self._sources_pass = True
            except Exception as error:
                self._sources_pass, self.fatal = False, self.fatal or error
        if self._sources_pass is False:
            self._waiting = {}

    def _list_waiting(self) -> None:
        plan = self.run.plan
        taken = plan.blocked | {step.key for job in self._open for step in job.steps}
        self._waiting = {}
        for step in plan.steps:
            if step.key not in taken and step.key not in self._made:
                if not step.done:
                    self._waiting.setdefault(step.key, step)
                elif step.items is None:
                    self._made.add(step.key)

    def _turns(self, *steps: Step) -> set[str]:
        """What only one step at a time may use: a model's stored replies, a server's slots, the budget."""
        models = [model for step in steps for model in step.asks]
        budget = {"budget"} if models and self.run.plan.experiment.budget.is_set else set()
        return budget | {turn for model in models for turn in (model.identity.key, model.spec.server) if turn}
