"""Plans the tweet half, from files to cascades."""

from dataclasses import dataclass

from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.experiment.labels import CascadePairs
from ..tasks.calls import call_steps
from ..tasks.graphs.bridge import bridge_step
from ..tasks.inputs.posts import merged_posts, post_files
from ..tasks.step import Step, with_upstream
from .read_posts import read_posts
from .train_and_score import train_and_score

# In running order. Splits come early, so that unusable labels are refused before any encoder is loaded.
ACTIVITIES = {
    "tweets": "Reading inputs",
    "label_samples": "Sampling tweets",
    "label_requests": "Labelling tweets",
    "labels": "Merging labels",
    "labelled_events": "Splitting labelled tweets",
    "splits": "Splitting labelled tweets",
    "saved_classifiers": "Reading saved classifiers",
    "places": "Finding places and times",
    "tagger": "Training the trigger tagger",
    "events": "Finding events",
    "embeddings": "Embedding tweets",
    "training": "Training classifiers",
    "testing": "Testing classifiers",
    "raw_text_testing": "Testing classifiers",
    "scoring": "Scoring tweets",
    "evidence": "Summarising tweets",
    "coverage": "Summarising tweets",
    "cascades": "Summarising tweets",
    "cross_tweet_links": "Summarising tweets",
    "cascade_pairs": "Restating cascades as pairs",
    "tweet_calls": "Tabulating calls",
}


@dataclass(frozen=True)
class TweetSteps:
    # In running order. Steps of one activity do not need each other.
    steps: tuple[Step, ...]
    # The step that makes each `[pairs]` section that comes from cascades.
    bridges: dict[str, Step]

    def of(self, *stages: str) -> list[Step]:
        return [step for step in self.steps if step.stage in stages]


def tweet_steps(experiment: Experiment, workspace: Workspace, identities: Identities) -> TweetSteps:
    posts = {n: merged_posts(n, spec, post_files(workspace.lake, n, spec)) for n, spec in experiment.corpora.items()}
    read = read_posts(experiment, workspace, identities, posts)
    scoring = train_and_score(experiment, workspace, identities, read)
    bridges = {
        name: bridge_step(name, spec, scoring.cascades[spec.cascades], experiment, workspace, identities)
        for name, spec in experiment.pairs.items()
        if isinstance(spec, CascadePairs)
    }
    steps = [*read.steps, *scoring.steps, *bridges.values()]
    steps = with_upstream([*steps, *call_steps(steps, workspace)])
    return TweetSteps(tuple(sorted(steps, key=lambda step: list(ACTIVITIES).index(step.stage))), bridges)
