"""Read posts: all that is found in a corpus before any classifier is trained."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..adapters.hub.pretrained import Pretrained
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..tasks.inputs.posts import Posts
from ..tasks.posts.labels.steps import label_posts
from ..tasks.posts.periods import periods_of, survey_step
from ..tasks.posts.steps import ReadCorpus, places_steps, read_labelled
from ..tasks.step import Step


@dataclass(frozen=True)
class ReadPosts:
    steps: list[Step]
    corpora: dict[str, ReadCorpus]


def read_posts(
    experiment: Experiment, workspace: Workspace, identities: Identities, posts: Mapping[str, Posts]
) -> ReadPosts:
    read = ReadPosts([], {})
    for name, spec in experiment.corpora.items():
        finder = Pretrained(spec.place_model, identities.revision_of(spec.place_model)) if spec.place_model else None
        survey = survey_step(name, posts[name].days)
        places = places_steps(name, periods_of(survey, posts[name].days), finder)
        labelling = label_posts(posts[name], experiment, workspace, identities)
        labelled = read_labelled(name, labelling.labelled, finder)
        read.corpora[name] = ReadCorpus(name, labelled, periods_of(survey, labelling.days), places)
        read.steps.extend([*labelling.steps, *places.values()])
    return read
