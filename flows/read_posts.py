"""Read posts: all that is found in a corpus before any classifier is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..adapters.hub.pretrained import Pretrained
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..tasks.classifiers.corpus_steps import labelled_events_step, places_step
from ..tasks.classifiers.planned import CorpusSteps
from ..tasks.inputs.posts import Posts
from ..tasks.posts.labels.steps import labelling_steps
from ..tasks.step import Step


@dataclass(frozen=True)
class ReadPosts:
    steps: list[Step]
    corpora: dict[str, CorpusSteps]


def read_posts(
    experiment: Experiment, workspace: Workspace, identities: Identities, posts: Mapping[str, Posts]
) -> ReadPosts:
    read = ReadPosts([], {})
    for corpus, spec in experiment.corpora.items():
        ingest = posts[corpus].labelled
        *earlier, tweets = (ingest, *labelling_steps(corpus, spec, ingest, experiment, workspace, identities))
        model = Pretrained(spec.place_model, identities.revision_of(spec.place_model)) if spec.place_model else None
        places = places_step(corpus, ingest, model)
        read.steps.extend([*earlier, replace(tweets, tables=(*tweets.tables, "tweets")), places])
        read.corpora[corpus] = CorpusSteps(corpus, tweets, places, labelled_events_step(corpus, tweets))
    return read
