"""Train and score: classifiers from labelled posts, their tests, and the cascades that they find."""

from dataclasses import dataclass, field, replace

from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..tasks.classifiers.classifier_steps import ClassifierPlanner, within_lake
from ..tasks.classifiers.corpus_steps import events_step
from ..tasks.classifiers.interval_steps import evidence_steps
from ..tasks.classifiers.planned import CorpusSteps, Scored
from ..tasks.posts.cascades.steps import cascades_step, cross_tweet_step
from ..tasks.step import Step
from .read_posts import ReadPosts


@dataclass(frozen=True)
class Scoring:
    steps: list[Step]
    # For each corpus, the step whose folder has `strongest_cascades`, by the first classifier that scores it.
    cascades: dict[str, Step]


def train_and_score(experiment: Experiment, workspace: Workspace, identities: Identities, read: ReadPosts) -> Scoring:
    planner = _Planner(experiment, workspace, identities, labelled=read.corpora)
    classifiers = [
        ClassifierPlanner(workspace.lake, name, spec, planner.labelled, identities.revision_of)
        for name, spec in experiment.classifiers.items()
    ]
    for name in experiment.corpora:
        planner.find_events(name, classifiers)
    measured = [scored for classifier in classifiers for scored in planner.use(classifier)]
    return Scoring([*planner.steps, *evidence_steps(measured)], planner.cascades)


@dataclass
class _Planner:
    experiment: Experiment
    workspace: Workspace
    identities: Identities
    steps: list[Step] = field(default_factory=list)
    labelled: dict[str, CorpusSteps] = field(default_factory=dict)
    whole: dict[str, CorpusSteps] = field(default_factory=dict)
    # Each corpus's, by the first classifier that scores it.
    cascades: dict[str, Step] = field(default_factory=dict)

    def find_events(self, corpus: str, classifiers: list[ClassifierPlanner]) -> None:
        """A corpus has one set of events, whichever classifier links them."""
        scoring = [c for c in classifiers if corpus in c.spec.score and self._tags(corpus)]
        events = events_step(corpus, self.labelled[corpus].tweets, scoring[0].tagger() if scoring else None)
        self.steps.append(events)
        self.whole[corpus] = replace(self.labelled[corpus], events=events)

    def use(self, classifier: ClassifierPlanner) -> list[Scored]:
        """Adds its training, testing and scoring, and returns its tests."""
        spec, first = classifier.spec, classifier.models[0]
        has_tagger = bool(spec.saved or spec.test_raw_text) or any(map(self._tags, spec.score))
        tests = [(model, corpus) for model in classifier.models for corpus in (*spec.train, *spec.test)]
        for model in classifier.models:
            tagger = classifier.tagger(model.fold) if has_tagger else None
            labels = {**model.step.constants, **({"tagger_folder": within_lake(tagger)} if tagger else {})}
            self.steps += [replace(model.step, constants=labels), *([tagger] if tagger and not spec.saved else [])]
        measured = [classifier.measured(*test) for test in tests]
        self.steps += [scored.step for scored in measured]
        has_test_split = [corpus in spec.test or spec.split != "corpus" for _, corpus in tests]
        if classifier.tests_raw_text:
            self.steps += [
                classifier.measured_on_raw_text(model, corpus, has_tagger)
                for (model, corpus), is_tested in zip(tests, has_test_split, strict=True)
                if is_tested and model.seed == first.seed
            ]
        for corpus in spec.score:
            self._score(classifier, corpus)
        return [scored for scored, is_tested in zip(measured, has_test_split, strict=True) if is_tested]

    def _score(self, classifier: ClassifierPlanner, corpus: str) -> None:
        spec, scored = self.experiment.corpora[corpus], classifier.scored(self.whole[corpus])
        cascades = cascades_step(scored, spec.sample_every, spec.cascade_hours)
        self.cascades.setdefault(corpus, cascades)
        self.steps += [scored.step, classifier.coverage(self.whole[corpus]), cascades]
        if classifier.spec.cross_tweet_links:
            self.steps.append(cross_tweet_step(scored, spec.cascade_hours, classifier.settings.radius_km))

    def _tags(self, corpus: str) -> bool:
        return self.experiment.corpora[corpus].triggers == "tagger"
