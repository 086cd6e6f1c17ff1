"""Plans one classifier's steps: its splits, its tagger, its training, and its use on each corpus."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.fingerprint import file_fingerprint
from ...adapters.lake.lake import Lake
from ...adapters.lake.memo import Memo
from ...data_contracts.experiment.classifiers import ClassifierSpec, Settings
from ...models.classifiers.saved import TAGGER_WEIGHTS_FILE, SavedClassifier, saved_files
from ..posts.files import CorpusFolders
from ..step import Step, deferred
from .corpus_steps import embeddings_memo, embeddings_step, stored_tagger
from .planned import CorpusSteps, RawTextJob, Scored, SplitFile, Splitting, TrainingJob

_SCORING_VERSION = 2


@dataclass(frozen=True)
class Trained:
    seed: int
    fold: int | None
    step: Step

    @property
    def scores(self) -> Memo:
        return Memo.of(self.step.lake, "scores", _SCORING_VERSION, self.step.key)

    def labels(self, corpus: str) -> dict[str, str]:
        return {name: self.step.constants[name] for name in ("classifier_id", "classifier")} | {"corpus": corpus}


@dataclass(frozen=True)
class ClassifierPlanner:
    """Each step that it returns brings the ones that it rests on, in `needs`."""

    lake: Lake
    name: str
    spec: ClassifierSpec
    # Every corpus, with its labelled events alone.
    labelled: Mapping[str, CorpusSteps]
    revision_of: Callable[[str], str]

    @cached_property
    def saved(self) -> SavedClassifier | None:
        return SavedClassifier.read(Path(self.spec.saved)) if self.spec.saved else None

    @cached_property
    def settings(self) -> Settings:
        return self.saved.settings if self.saved else self.spec.settings

    @cached_property
    def encoder(self) -> Pretrained | None:
        if "encoder" not in self.settings.kind.keys:
            return None
        name = self.settings.encoder
        return Pretrained(name, (self.saved and self.saved.encoder_revision) or self.revision_of(name))

    @property
    def tests_raw_text(self) -> bool:
        return bool(self.spec.score) if self.spec.test_raw_text is None else self.spec.test_raw_text

    @cached_property
    def models(self) -> list[Trained]:
        """The first one scores."""
        if self.saved:
            return [Trained(self.saved.seed, None, self._taken_in())]
        folds = range(1, self.spec.folds + 1) if self.spec.split == "topic" else [None]
        return [Trained(seed, fold, self._training(seed, fold)) for seed in self.spec.seeds for fold in folds]

    def tagger(self, fold: int | None = None) -> Step | None:
        if self.spec.saved:
            return self.models[0].step if (Path(self.spec.saved) / TAGGER_WEIGHTS_FILE).exists() else None
        encoder, splits = Pretrained(self.spec.tagger, self.revision_of(self.spec.tagger)), self._splits(fold)
        tweets = [self.labelled[corpus].tweets for corpus in self.spec.train]
        corpora = [(step.folder, SplitFile(splits.folder, position)) for position, step in enumerate(tweets)]
        return Step(
            self.lake,
            "tagger",
            version=1,
            subject=f"{splits.subject}, encoder {encoder.name}",
            inputs={"tagger's revision": encoder.revision},
            work=deferred(".tasks.classifiers.triggers.train_tagger", encoder, corpora),
            needs=(splits,),
            uses_model=True,
        )

    def measured(self, model: Trained, corpus: str) -> Scored:
        folders, needs = self._inputs(self.labelled[corpus])
        splits, file = self._splits_of(corpus, model.fold)
        step = Step(
            self.lake,
            "testing",
            _SCORING_VERSION,
            subject=f"{model.step.subject}, corpus {corpus}",
            inputs={"position among the split corpora": file.position},
            work=deferred(
                ".tasks.classifiers.scoring.measure_on_corpus",
                model.step.folder,
                model.scores,
                folders,
                file,
                model.fold,
            ),
            needs=(model.step, splits, *needs),
            tables=("classifier_scores", *(["tweet_splits"] if model.seed == self.models[0].seed else [])),
            constants=model.labels(corpus),
            uses_model=True,
            memos=(model.scores,),
        )
        return self._scored(model, self.labelled[corpus], step)

    def measured_on_raw_text(self, model: Trained, corpus: str, with_tagger: bool) -> Step:
        folders, needs = self._inputs(self.labelled[corpus])
        splits, file = self._splits_of(corpus, model.fold)
        tagger = self.tagger(model.fold) if with_tagger else None
        embeds = self.encoder if self.settings.kind.reads_embeddings else None
        embedding = (embeds, embeddings_memo(self.lake, embeds)) if embeds else None
        job = RawTextJob(model.step.folder, model.scores, tagger and stored_tagger(tagger), embedding, folders, file)
        return Step(
            self.lake,
            "raw_text_testing",
            version=1,
            subject=f"{model.step.subject}, corpus {corpus}",
            inputs={"position among the split corpora": file.position},
            work=deferred(".tasks.classifiers.raw_text.measure_on_raw_text", job),
            needs=(model.step, splits, *needs, *([tagger] if tagger else [])),
            tables=("raw_text_scores",),
            constants=model.labels(corpus),
            uses_model=True,
        )

    def scored(self, corpus: CorpusSteps) -> Scored:
        model = self.models[0]
        folders, needs = self._inputs(corpus)
        step = Step(
            self.lake,
            "scoring",
            _SCORING_VERSION,
            subject=f"{model.step.subject}, corpus {corpus.name}",
            inputs={},
            work=deferred(".tasks.classifiers.scoring.score_corpus", model.step.folder, model.scores, folders),
            needs=(model.step, *needs),
            tables=("causal_links",),
            constants=model.labels(corpus.name),
            uses_model=True,
            memos=(model.scores,),
        )
        return self._scored(model, corpus, step)

    def coverage(self, corpus: CorpusSteps) -> Step:
        model, tests = self.models[0], [self.labelled[name].tweets for name in self.spec.test]
        folders = CorpusFolders(corpus.tweets.folder, corpus.events.folder, corpus.places.folder)
        return Step(
            self.lake,
            "coverage",
            version=1,
            subject=f"{model.step.subject}, corpus {corpus.name}",
            inputs={},
            work=deferred(
                ".tasks.classifiers.coverage.measure_coverage", model.step.folder, [t.folder for t in tests], folders
            ),
            needs=(model.step, corpus.tweets, corpus.events, corpus.places, *tests),
            tables=("corpus_coverage",),
            constants=model.labels(corpus.name),
        )

    def _scored(self, model: Trained, corpus: CorpusSteps, step: Step) -> Scored:
        kind = (self.settings.model, self.settings.variant)
        return Scored(self.name, *kind, model.seed, model.fold, corpus, model.step, step)

    def _inputs(self, corpus: CorpusSteps) -> tuple[CorpusFolders, tuple[Step, ...]]:
        """Only what the model reads, so that nothing else can have it trained again."""
        kind = self.settings.kind
        places = corpus.places if kind.reads_windows else None
        embeddings = embeddings_step(corpus, self.encoder) if self.encoder and kind.reads_embeddings else None
        folders = CorpusFolders(
            corpus.tweets.folder, corpus.events.folder, places and places.folder, embeddings and embeddings.folder
        )
        return folders, tuple(step for step in (corpus.tweets, corpus.events, places, embeddings) if step)

    def _splits(self, fold: int | None) -> Step:
        tweets = {corpus: self.labelled[corpus].tweets for corpus in self.spec.train}
        how = Splitting(self.spec.split, fold, fold and self.spec.folds)
        part = f", fold {fold} of {how.folds}" if fold else ""
        return Step(
            self.lake,
            "splits",
            version=2,
            subject=f"training corpora {', '.join(tweets)}, by {how.by}{part}",
            inputs={"split": asdict(how)},
            work=deferred(".tasks.classifiers.splits.split_training_corpora", self.name, how, _folders(tweets)),
            needs=tuple(tweets.values()),
        )

    def _splits_of(self, corpus: str, fold: int | None) -> tuple[Step, SplitFile]:
        if corpus in self.spec.train:
            step = self._splits(fold)
            return step, SplitFile(step.folder, self.spec.train.index(corpus))
        tweets, training = self.labelled[corpus].tweets, {name: self.labelled[name].tweets for name in self.spec.train}
        step = Step(
            self.lake,
            "splits",
            version=2,
            subject=f"test corpus {corpus}, apart from {', '.join(training) or 'a saved classifier'}",
            inputs={"split": "whole"},
            work=deferred(
                ".tasks.classifiers.splits.hold_out_corpus", self.name, corpus, tweets.folder, _folders(training)
            ),
            needs=(tweets, *training.values()),
        )
        return step, SplitFile(step.folder, 0)

    def _training(self, seed: int, fold: int | None) -> Step:
        splits = self._splits(fold)
        inputs = {corpus: self._inputs(self.labelled[corpus]) for corpus in self.spec.train}
        corpora = {name: (inputs[name][0], SplitFile(splits.folder, i)) for i, name in enumerate(inputs)}
        job = TrainingJob(self.settings, self.encoder, seed, fold, corpora)
        step = Step(
            self.lake,
            "training",
            version=3,
            subject=f"classifier {self.name}, seed {seed}{_of_fold(fold)}",
            inputs=self.settings.in_effect() | {"seed": seed, "encoder": self.encoder and self.encoder.revision},
            work=deferred(".tasks.classifiers.training.train_classifier", job),
            needs=(splits, *(step for _, needs in inputs.values() for step in needs)),
            tables=("classifiers", "training_curves"),
            uses_model=True,
        )
        checkpoints = Memo.of(self.lake, "checkpoints", step.key).folder
        step = replace(step, work=deferred(".tasks.classifiers.training.train_classifier", job, checkpoints))
        return self._named(step, self.spec.train)

    def _taken_in(self) -> Step:
        assert self.spec.saved and self.saved
        files = saved_files(Path(self.spec.saved))
        step = Step(
            self.lake,
            "saved_classifiers",
            version=1,
            subject=f"classifier {self.name}",
            inputs={"files": {file.name: file_fingerprint(file) for file in files}},
            work=deferred(".tasks.classifiers.training.take_in_saved", files),
            tables=("classifiers",),
        )
        return self._named(step, tuple(self.saved.training_corpora))

    def _named(self, step: Step, corpora: tuple[str, ...]) -> Step:
        labels = {
            "classifier_id": f"{self.name}-{step.key[:8]}",
            "classifier": self.name,
            "training_corpora": ", ".join(corpora),
            "folder": within_lake(step),
        }
        return replace(step, constants=labels | ({"encoder": self.encoder.name} if self.encoder else {}))


def within_lake(step: Step) -> str:
    return step.folder.relative_to(step.lake.root).as_posix()


def _folders(steps: Mapping[str, Step]) -> dict[str, Path]:
    return {name: step.folder for name, step in steps.items()}


def _of_fold(fold: int | None) -> str:
    return f", fold {fold}" if fold else ""
