"""Train and score: classifiers from labelled posts, their tests, and the cascades that they find."""

from dataclasses import dataclass
from functools import cache

from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..tasks.calls import live_model
from ..tasks.classifiers.interval_steps import interval_steps
from ..tasks.classifiers.steps import ClassifierPlanner
from ..tasks.posts.impacts.steps import CorpusImpacts
from ..tasks.posts.labels.precision import precision_steps
from ..tasks.step import Step
from .read_posts import ReadPosts


@dataclass(frozen=True)
class Scoring:
    steps: list[Step]
    # For each corpus, the step whose folder has `strongest_cascades`, by the first classifier that scores it.
    # It is not among `steps`: it is made only for a step that takes it.
    cascades: dict[str, Step]


def train_and_score(experiment: Experiment, workspace: Workspace, identities: Identities, read: ReadPosts) -> Scoring:
    @cache
    def planner(name: str) -> ClassifierPlanner:
        spec, llm = experiment.classifiers[name], None
        if spec.llm:
            llm = live_model(spec.llm, f"classifiers.{name}.llm", experiment, identities), CallStore(workspace.calls)
        start = planner(spec.start) if spec.start else None
        return ClassifierPlanner(workspace.lake, name, spec, read.corpora, identities.revision_of, start, llm)

    classifiers = list(map(planner, experiment.classifiers))
    steps, strongest, held_out = [], {}, []
    for classifier in classifiers:
        tests = classifier.tests()
        held_out += [test for test in tests if classifier.has_test_split(test.corpus)]
        steps += [
            *classifier.searches(),
            *(model.step for model in classifier.models),
            *(test.step for test in tests),
            *classifier.tests_on_raw_text(),
        ]
    steps += interval_steps(held_out)

    for name in experiment.corpora:
        scoring = [classifier for classifier in classifiers if name in classifier.spec.score]
        # A corpus has one set of events, whichever classifier links them.
        corpus = read.corpora[name]
        if not corpus.reader:
            corpus = corpus.read_by(scoring[0].reader(scoring[0].models[0]))
            steps += corpus.steps
        impacts = CorpusImpacts(corpus)
        steps += impacts.steps if scoring else []
        for classifier in scoring:
            scored = classifier.score(impacts)
            strongest.setdefault(name, scored.strongest)
            steps += [*scored.steps, classifier.coverage(corpus)]
    return Scoring([*steps, *precision_steps([*read.steps, *steps])], strongest)
