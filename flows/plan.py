"""A plan: the graph of every step that an experiment calls for, drawn again as results shape it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ..adapters.lake.fingerprint import fingerprint
from ..adapters.lake.records import Part, RunRecord
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.tables.catalog import TABLES
from ..tasks.calls import call_steps
from ..tasks.graphs.bridge import bridge_steps
from ..tasks.step import Step, with_upstream
from .build_graphs import Graphs, build_graphs
from .ingest import ingest, look_at_files
from .read_posts import read_posts
from .train_and_score import train_and_score

INGEST, READ_POSTS, TRAIN_AND_SCORE, BUILD_GRAPHS = FLOWS = ("ingest", "read posts", "train and score", "build graphs")


class Plan:
    """Reads the inputs and the workspace, and writes nothing."""

    def __init__(
        self, experiment: Experiment, workspace: Workspace, identities: Identities, last: RunRecord | None
    ) -> None:
        self.experiment, self.workspace, self.last = experiment, workspace, last
        # Why each item that this run could not get is missing, and why each failed step failed, by their keys.
        self.unanswered: dict[str, str] = {}
        self.failed: dict[str, tuple[Step, Exception]] = {}
        self._identities = identities
        self._files = look_at_files(experiment, workspace, identities)
        self.draw(FLOWS)

    def draw(self, moved: Collection[str]) -> None:
        """Plans again whatever follows from the given flows."""
        context = (self.experiment, self.workspace, self._identities)
        if posts_moved := set(moved) - {BUILD_GRAPHS}:
            inputs = ingest(self.experiment, self._files)
            read = read_posts(*context, inputs.posts)
            scoring = train_and_score(*context, read)
            self._named = {INGEST: inputs.steps, READ_POSTS: read.steps, TRAIN_AND_SCORE: scoring.steps}
            self._bridges = bridge_steps(*context, scoring.cascades)

        # What a failure blocks is left out of the steps that gather from many, so that the rest can be published.
        references = (reference.step for reference in self._files.references.values())
        of_posts = (*self._named[READ_POSTS], *self._named[TRAIN_AND_SCORE], *self._bridges.values())
        asking = with_upstream([*references, *of_posts])
        blocked = self._blocked(asking)
        if BUILD_GRAPHS in moved or (posts_moved and self._bridges):
            self._open_bridges = {name: step for name, step in self._bridges.items() if step.key not in blocked}
            self.graphs = self.fresh_graphs()
        calls = call_steps((step for step in asking if step.key not in blocked), self.workspace)
        has_graphs = bool(self.graphs.steps or self._bridges)
        named = self._named | {BUILD_GRAPHS: [*self._bridges.values(), *self.graphs.steps] + calls * has_graphs}
        last = TRAIN_AND_SCORE if any(spec.llm for spec in self.experiment.classifiers.values()) else READ_POSTS
        named[last] = named[last] + calls * (not has_graphs)

        # Each after its upstream, and in the first flow that needs it.
        self.steps = with_upstream(step for steps in named.values() for step in steps)
        self.flow_of = {step.key: flow for flow in reversed(FLOWS) for step in with_upstream(named[flow])}
        self.blocked = self._blocked(self.steps)

    def fresh_graphs(self) -> Graphs:
        """As they would be planned from what is stored now."""
        context = (self.experiment, self.workspace, self._identities)
        return build_graphs(*context, self._files, self._open_bridges, dict(self.unanswered), self.last)

    def _blocked(self, steps: Iterable[Step]) -> set[str]:
        """The keys of the failed steps, and of those that wait for them."""
        blocked = set(self.failed)
        for step in steps if blocked else ():
            if any(need.key in blocked for need in step.upstream) and not step.done:
                blocked.add(step.key)
        return blocked

    def has_work(self) -> bool:
        return not all(step.done for step in self.steps)

    @property
    def has_unanswered_pairs(self) -> bool:
        return any(graphs.pairs["failure"].is_not_null().any() for graphs in self.graphs.sets)

    def parts(self, steps: Iterable[Step]) -> list[Part]:
        return [
            Part(
                table=table,
                path=self._relative(step.folder / f"{table}.parquet"),
                labels={c.name: step.constants[c.name] for c in TABLES[table].columns if c.name in step.constants},
            )
            for step in steps
            for table in step.tables
        ]

    def folders(self) -> set[str]:
        """Everything in the lake that the results rest on."""
        folders = (folder for step in self.steps for folder in (step.folder, *(memo.folder for memo in step.memos)))
        return set(map(self._relative, folders))

    def ingredients(self) -> dict[str, dict[str, str]]:
        """For the steps of each stage and subject, a hash of each thing whose change would have them done again."""
        named: dict[str, dict[str, list[object]]] = {}
        for step in (step for step in self.steps if step.key not in self.blocked):
            values = named.setdefault(f"{step.stage}: {step.subject}", {})
            for name, value in step.ingredients:
                values.setdefault(name, []).append(value)
        return {
            work: {name: fingerprint(*value)[:8] for name, value in values.items()} for work, values in named.items()
        }

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.workspace.root).as_posix()
