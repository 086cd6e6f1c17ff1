"""Works out, pair by pair, which drafts and graphs an experiment needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.frames import scan
from ...adapters.lake.lake import Lake
from ...adapters.llm.backend import ModelUnavailable
from ...adapters.llm.identities import Identities
from ...adapters.llm.identity import ModelIdentity
from ...data_contracts.experiment.experiment import Experiment
from ...data_contracts.experiment.graphs import PairsSpec
from ...data_contracts.experiment.methods import MethodSettings
from ...data_contracts.tables.graphs import PAIRS
from ...models.graphs.graph import Method, Mode, Pair
from ..inputs.pairs import Ingested, ingest_pairs, ingest_recorded, ingest_reference, recorded_keys
from ..step import Step
from .setups import Member, Setup, resolve_setups

GRAPHS_STAGE = "graphs"
GRAPHS_VERSION = 1


@dataclass(frozen=True)
class Question:
    """One draft to ask live models for."""

    key: str
    pair: Pair
    models: tuple[str, ...]
    settings: MethodSettings
    seed: int


@dataclass(frozen=True)
class Recipe:
    """One graph to assemble from drafts, each given with the name of its model."""

    key: str
    pair: Pair
    drafts: tuple[tuple[str, str], ...]
    method: Method
    mode: Mode
    min_agreement: int


@dataclass(frozen=True)
class GraphSet:
    """One set-up's graphs for one data set, by pair id."""

    setup: Setup
    dataset: str
    recipes: Mapping[str, Recipe]
    subject: str


@dataclass
class GraphPlan:
    pairs: dict[str, Ingested]
    references: dict[str, Ingested]
    recorded: dict[tuple[str, str], Ingested] = field(default_factory=dict)
    members: dict[str, Member] = field(default_factory=dict)
    # Models whose identity could not be resolved, and why.
    unavailable: dict[str, str] = field(default_factory=dict)
    setups: list[Setup] = field(default_factory=list)
    sets: list[GraphSet] = field(default_factory=list)
    questions: dict[str, Question] = field(default_factory=dict)
    # The source that holds each recorded draft.
    recorded_drafts: dict[str, Ingested] = field(default_factory=dict)

    @property
    def sources(self) -> list[Ingested]:
        """Those that are read from files."""
        every = [*self.pairs.values(), *self.references.values(), *self.recorded.values()]
        return [source for source in every if not source.step.needs]


def plan_graphs(experiment: Experiment, lake: Lake, identities: Identities, bridges: Mapping[str, Step]) -> GraphPlan:
    """`bridges` make the pairs that come from cascades. Until one is done, its set is planned as empty."""
    files = {name: spec for name, spec in experiment.pairs.items() if isinstance(spec, PairsSpec)}
    plan = GraphPlan(
        pairs={name: ingest_pairs(lake, name, spec) for name, spec in files.items()}
        | {name: _bridged(step) for name, step in bridges.items()},
        references={name: ingest_reference(lake, name, spec) for name, spec in experiment.reference.items()},
    )
    used = (member for s in experiment.graphs for name in s.models for member in experiment.members(name))
    for name in dict.fromkeys(used):
        plan.members[name] = _member(plan, experiment, name, lake, identities)
    plan.setups = resolve_setups(experiment, plan.members)
    return _with_sets(plan)


def with_bridged_pairs(plan: GraphPlan) -> GraphPlan:
    """The plan once its bridges are done. No file is read again, since it may have changed meanwhile."""
    pairs = {name: _bridged(source.step) if source.step.needs else source for name, source in plan.pairs.items()}
    return _with_sets(replace(plan, pairs=pairs, sets=[], questions={}))


def _with_sets(plan: GraphPlan) -> GraphPlan:
    pairs = {name: _pairs_by_id(source) for name, source in plan.pairs.items()}
    recorded = {place: recorded_keys(source, pairs[place[1]]) for place, source in plan.recorded.items()}
    plan.recorded_drafts = {key: plan.recorded[place] for place, keys in recorded.items() for key in keys.values()}

    subjects: dict[str, int] = {}
    for setup in plan.setups:
        for dataset in setup.datasets:
            draft_keys = [
                _pose(plan, setup, team, pairs[dataset]) if team[0].identity else recorded[team[0].name, dataset]
                for team in setup.teams
            ]
            subject = f"{setup.title} on {dataset}"
            subjects[subject] = count = subjects.get(subject, 0) + 1
            recipes = _recipes(setup, pairs[dataset], draft_keys)
            plan.sets.append(GraphSet(setup, dataset, recipes, subject if count == 1 else f"{subject} #{count}"))
    return plan


def _bridged(step: Step) -> Ingested:
    return Ingested(step, scan(step.folder, PAIRS.name) if step.done else pl.LazyFrame(schema=PAIRS.schema()))


def _member(plan: GraphPlan, experiment: Experiment, name: str, lake: Lake, identities: Identities) -> Member:
    spec = experiment.models[name]
    if spec.kind == "recorded":
        sources = {dataset: ingest_recorded(lake, name, dataset, paths) for dataset, paths in spec.chains.items()}
        plan.recorded |= {(name, dataset): source for dataset, source in sources.items()}
        content = sorted(digest for source in sources.values() for _, digest in source.step.inputs["files"])
        return Member(name, None, fingerprint(content))
    try:
        return Member(name, identities.of(spec))
    except ModelUnavailable as error:
        plan.unavailable[name] = str(error)
        return Member(name, ModelIdentity(str(spec.name), None, "unresolved"))


def _pairs_by_id(source: Ingested) -> dict[str, Pair]:
    rows = source.rows.select("pair_id", "cause", "effect").collect().iter_rows()
    return {pair_id: Pair(cause, effect) for pair_id, cause, effect in rows}


def _pose(plan: GraphPlan, setup: Setup, team: tuple[Member, ...], pairs: Mapping[str, Pair]) -> dict[str, str]:
    """Adds the team's questions to the plan, and returns their keys by pair id."""
    names = tuple(member.name for member in team)
    way = fingerprint(
        drafts.VERSION,
        [member.key for member in team],
        names if len(team) > 1 else None,
        setup.hyperparameters,
        setup.prompt_hash,
        setup.seed,
    )
    keys = {pair_id: fingerprint(way, pair.cause, pair.effect) for pair_id, pair in pairs.items()}
    for pair_id, key in keys.items():
        plan.questions.setdefault(key, Question(key, pairs[pair_id], names, setup.section, setup.seed or 0))
    return keys


def _recipes(setup: Setup, pairs: Mapping[str, Pair], draft_keys: list[dict[str, str]]) -> dict[str, Recipe]:
    way = (setup.section.method, setup.section.mode, setup.section.min_agreement)
    names = [team[0].name for team in setup.teams]
    recipes: dict[str, Recipe] = {}
    for pair_id, pair in pairs.items():
        parts = tuple((name, keys[pair_id]) for name, keys in zip(names, draft_keys, strict=True))
        recipes[pair_id] = Recipe(fingerprint(GRAPHS_VERSION, way, pair.cause, pair.effect, parts), pair, parts, *way)
    return recipes
