"""Ingest: from the user's files to pairs, references, recorded chains and days of posts."""

from dataclasses import dataclass

from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.errors import Refusals
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.experiment.graphs import PairsSpec
from ..tasks.calls import mining_model
from ..tasks.inputs.pairs import Ingested, ingest_pairs, ingest_recorded
from ..tasks.inputs.posts import Posts, merged_posts, post_files, probe_files
from ..tasks.references.sources import PlannedReference, plan_reference
from ..tasks.step import Step, with_upstream


@dataclass(frozen=True)
class Files:
    pairs: dict[str, Ingested]
    references: dict[str, PlannedReference]
    # By model and data set.
    recorded: dict[str, dict[str, Ingested]]
    posts: dict[str, list[Step]]


@dataclass(frozen=True)
class Inputs:
    steps: list[Step]
    posts: dict[str, Posts]


def look_at_files(experiment: Experiment, workspace: Workspace, identities: Identities) -> Files:
    """Once a run, since a file may change meanwhile."""
    files, lake = Files({}, {}, {}, {}), workspace.lake
    with Refusals() as refusals:
        for name, pairs in experiment.pairs.items():
            if isinstance(pairs, PairsSpec):
                with refusals.noted():
                    files.pairs[name] = ingest_pairs(lake, name, pairs)
        for name, reference in experiment.reference.items():
            with refusals.noted():
                model = mining_model(name, experiment, identities)
                files.references[name] = plan_reference(workspace, name, reference, model)
        used = {member for section in experiment.graphs for m in section.models for member in experiment.members(m)}
        for name, model in experiment.models.items():
            for dataset, paths in model.chains.items() if name in used else ():
                with refusals.noted():
                    files.recorded.setdefault(name, {})[dataset] = ingest_recorded(lake, name, dataset, paths)
        for name, corpus in experiment.corpora.items():
            with refusals.noted():
                if refusals.errors:
                    probe_files(corpus, refusals)
                else:
                    files.posts[name] = post_files(lake, name, corpus)
    return files


def ingest(experiment: Experiment, files: Files) -> Inputs:
    posts = {name: merged_posts(name, spec, files.posts[name]) for name, spec in experiment.corpora.items()}
    pairs = [source.step for source in files.pairs.values()]
    chains = [source.step for sources in files.recorded.values() for source in sources.values()]
    days = [step for corpus in posts.values() for step in corpus.steps]
    # Mining waits for the checks of what is ingested, as all models do.
    steps = with_upstream(reference.step for reference in files.references.values())
    references = [step for step in steps if not step.upstream]
    return Inputs([*pairs, *references, *chains, *days], posts)
