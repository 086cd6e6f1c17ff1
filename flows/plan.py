"""A plan: every result that an experiment calls for, and which of them the workspace lacks."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..adapters.lake import drafts
from ..adapters.lake.batches import batch_index
from ..adapters.lake.fingerprint import fingerprint
from ..adapters.lake.records import Part
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.tables.catalog import TABLES
from ..data_contracts.tables.sources import SOURCE_ROWS
from ..tasks.graphs.plan import GRAPHS_STAGE, GraphPlan, GraphSet, Question, Recipe, plan_graphs, with_bridged_pairs
from ..tasks.graphs.steps import GraphSteps, failure_of, graph_steps
from ..tasks.step import Step
from .tweet_steps import TweetSteps, tweet_steps


@dataclass
class Plan:
    experiment: Experiment
    workspace: Workspace
    graphs: GraphPlan
    graph_steps: GraphSteps
    tweets: TweetSteps
    # Why each draft that could not be had is missing.
    failures: dict[str, str]
    identities: Identities

    @classmethod
    def of(cls, experiment: Experiment, workspace: Workspace, identities: Identities) -> "Plan":
        """Reads the inputs and the workspace, and writes nothing."""
        tweets = tweet_steps(experiment, workspace, identities)
        graphs = plan_graphs(experiment, workspace.lake, identities, tweets.bridges)
        return cls._around(graphs, tweets, experiment, workspace, identities)

    @classmethod
    def _around(
        cls, graphs: GraphPlan, tweets: TweetSteps, experiment: Experiment, workspace: Workspace, identities: Identities
    ) -> "Plan":
        failures = {
            question.key: graphs.unavailable[name]
            for question in graphs.questions.values()
            for name in question.models
            if name in graphs.unavailable
        }
        steps = graph_steps(graphs, workspace, failures, identities.revision_of)
        return cls(experiment, workspace, graphs, steps, tweets, failures, identities)

    def with_bridged_pairs(self) -> "Plan":
        """Graphs are planned pair by pair, so pairs that this run has made of cascades call for a new plan."""
        if not self.tweets.bridges:
            return self
        graphs = with_bridged_pairs(self.graphs)
        return self._around(graphs, self.tweets, self.experiment, self.workspace, self.identities)

    def note_failures(self, failures: dict[str, str]) -> None:
        if failures:
            self.failures |= failures
            self.graph_steps = graph_steps(self.graphs, self.workspace, self.failures, self.identities.revision_of)

    @property
    def file_steps(self) -> list[Step]:
        """Those that read the user's files, and need nothing else."""
        return [*(source.step for source in self.graphs.sources), *self.tweets.of("tweets")]

    @property
    def source_steps(self) -> list[Step]:
        """Those that are done and account for input rows."""
        return [step for step in self.steps if SOURCE_ROWS.name in step.tables and step.done]

    @property
    def steps(self) -> list[Step]:
        return [
            *(source.step for source in self.graphs.sources),
            *self.tweets.steps,
            *(step for stage in fields(self.graph_steps) for step in getattr(self.graph_steps, stage.name)),
        ]

    def has_work(self) -> bool:
        return not all(step.done for step in self.steps)

    def missing_drafts(self) -> list[Question]:
        stored = batch_index(self.workspace.lake, drafts.STAGE)
        return [q for key, q in self.graphs.questions.items() if key not in stored and key not in self.failures]

    def missing_graphs(self) -> list[Recipe]:
        stored = batch_index(self.workspace.lake, GRAPHS_STAGE)
        recipes = {r.key: r for r in self._recipes() if r.key not in stored and not failure_of(r, self.failures)}
        return list(recipes.values())

    def draft_index(self) -> dict[str, Path]:
        recorded = {key: source.step.folder for key, source in self.graphs.recorded_drafts.items()}
        return batch_index(self.workspace.lake, drafts.STAGE) | recorded

    def parts(self, steps: list[Step]) -> list[Part]:
        return [
            Part(
                table=table,
                path=self._relative(step.folder / f"{table}.parquet"),
                labels={c.name: step.constants[c.name] for c in TABLES[table].columns if c.name in step.constants},
            )
            for step in steps
            for table in step.tables
        ]

    def folders(self) -> list[str]:
        """Everything in the lake that the results rest on."""
        draft_index, graph_index = self.draft_index(), batch_index(self.workspace.lake, GRAPHS_STAGE)
        folders = {
            *(step.folder for step in self.steps),
            *(memo.folder for step in self.steps for memo in step.memos),
            *(draft_index[key] for key in self.graphs.questions if key in draft_index),
            *(graph_index[recipe.key] for recipe in self._recipes() if recipe.key in graph_index),
        }
        return sorted(map(self._relative, folders))

    def ingredients(self) -> dict[str, dict[str, str]]:
        return dict(map(ingredients_of, (*self.graphs.sets, *self.steps)))

    def _recipes(self) -> Iterator[Recipe]:
        return (recipe for graphs in self.graphs.sets for recipe in graphs.recipes.values())

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.workspace.root).as_posix()


def ingredients_of(work: Step | GraphSet) -> tuple[str, dict[str, str]]:
    """The work's name, and a hash of each thing whose change would have it done again."""
    named: dict[str, Any]
    if isinstance(work, GraphSet):
        pairs = {pair_id: (recipe.pair.cause, recipe.pair.effect) for pair_id, recipe in work.recipes.items()}
        stage, named = GRAPHS_STAGE, {**work.setup.ingredients, "pairs": pairs}
    else:
        stage, named = work.stage, {**work.inputs, "version of this stage": work.version}
        for need in work.needs:
            named.setdefault(f"{need.stage.replace('_', ' ')} ", []).append(need.key)
    return f"{stage}: {work.subject}", {name: fingerprint(value)[:8] for name, value in named.items()}
