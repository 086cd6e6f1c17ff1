"""Plans the tweet half, from files to cascades. Nothing heavy is imported until a step works."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.identities import Identities
from ...data_contracts.experiment.experiment import Experiment
from ...data_contracts.experiment.labels import CascadePairs
from ..calls import call_steps
from ..graphs.bridge import bridge_step
from ..posts.cascades.steps import cascades_step, cross_tweet_step
from ..posts.labels.steps import labelling_steps
from ..step import Step
from .classifier_steps import ClassifierPlanner, within_lake
from .corpus_steps import events_step, ingest_step, labelled_events_step, places_step
from .interval_steps import evidence_steps
from .planned import CorpusSteps, Scored

# In running order. Splits come early, so that unusable labels are refused before any encoder is loaded.
ACTIVITIES = {
    "tweets": "Reading inputs",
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
    planner = _Planner(experiment, workspace, identities)
    for name in experiment.corpora:
        planner.read(name)
    classifiers = [
        ClassifierPlanner(workspace.lake, name, spec, planner.labelled, identities.revision_of)
        for name, spec in experiment.classifiers.items()
    ]
    for name in experiment.corpora:
        planner.find_events(name, classifiers)
    measured = [scored for classifier in classifiers for scored in planner.use(classifier)]
    bridges = {
        name: bridge_step(name, spec, planner.cascades[spec.cascades], experiment, workspace, identities)
        for name, spec in experiment.pairs.items()
        if isinstance(spec, CascadePairs)
    }
    steps = [*planner.steps, *evidence_steps(measured), *bridges.values()]
    return TweetSteps(_in_order([*steps, *call_steps(steps, workspace)]), bridges)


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

    def read(self, corpus: str) -> None:
        spec = self.experiment.corpora[corpus]
        ingest = ingest_step(self.workspace.lake, corpus, spec)
        *earlier, tweets = (
            ingest,
            *labelling_steps(corpus, spec, ingest, self.experiment, self.workspace, self.identities),
        )
        model = (
            Pretrained(spec.place_model, self.identities.revision_of(spec.place_model)) if spec.place_model else None
        )
        places = places_step(corpus, ingest, model)
        self.steps += [*earlier, replace(tweets, tables=(*tweets.tables, "tweets")), places]
        self.labelled[corpus] = CorpusSteps(corpus, tweets, places, labelled_events_step(corpus, tweets))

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


def _in_order(steps: Iterable[Step]) -> tuple[Step, ...]:
    """With every step that they rest on, each once. The key tells apart two revisions of one encoder."""
    found = {(step.stage, step.subject, step.key): step for step in steps}
    for step in list(found.values()):
        for need in _needs_of(step):
            found.setdefault((need.stage, need.subject, need.key), need)
    return tuple(sorted(found.values(), key=lambda step: list(ACTIVITIES).index(step.stage)))


def _needs_of(step: Step) -> Iterator[Step]:
    waiting, seen = list(step.needs), set()
    while waiting:
        need = waiting.pop()
        if id(need) not in seen:
            seen.add(id(need))
            waiting += need.needs
            yield need
