"""Read posts: all that is found in a corpus before any classifier is trained."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..models.classifiers.saved import SavedClassifier
from ..tasks.inputs.posts import Posts
from ..tasks.posts.labels.steps import label_posts
from ..tasks.posts.periods import periods_of, survey_step
from ..tasks.posts.reading import ready_reader
from ..tasks.posts.steps import ReadCorpus, read_labelled
from ..tasks.step import Step


@dataclass(frozen=True)
class ReadPosts:
    steps: list[Step]
    # One that waits for a reader of its own has no events or places yet.
    corpora: dict[str, ReadCorpus]


def read_posts(
    experiment: Experiment, workspace: Workspace, identities: Identities, posts: Mapping[str, Posts]
) -> ReadPosts:
    read = ReadPosts([], {})
    for name, spec in experiment.corpora.items():
        ready, survey = ready_reader(workspace.lake), survey_step(name, posts[name].days)
        labelling = label_posts(posts[name], experiment, workspace, identities)
        labelled = read_labelled(name, spec, labelling.labelled, ready)
        periods, published = (periods_of(survey, days) for days in (labelling.days, labelling.published))
        corpus = ReadCorpus(name, spec, experiment.types, labelled, periods, published)
        read.corpora[name] = corpus if _has_own_reader(experiment, name) else corpus.read_by(ready)
        read.steps.extend([*labelling.published.values(), *labelling.steps, *read.corpora[name].steps])
    return read


def _has_own_reader(experiment: Experiment, corpus: str) -> bool:
    """Whether the first classifier that scores it is a reader other than the ready one."""
    first = next((spec for spec in experiment.classifiers.values() if corpus in spec.score), None)
    if not first or first.is_ready:
        return False
    return (SavedClassifier.read(Path(first.saved)).settings if first.saved else first).model == "reader"
