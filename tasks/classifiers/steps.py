"""Plans one classifier's steps: its splits, its training, and its use on each corpus."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.lake import Lake
from ...adapters.lake.memo import Memo
from ...adapters.lake.user_files import user_files
from ...adapters.llm.calls import CallStore
from ...adapters.llm.connect import Access
from ...adapters.progress import report_warning
from ...data_contracts.experiment.classifiers import READER_ENCODER, READER_ENCODER_REVISION, ClassifierSpec, Settings
from ...data_contracts.tables.classifiers import CLASSIFIER_REQUESTS, SEARCH_TRIALS
from ...labels import POSTS, WRITTEN
from ...models.classifiers.saved import READY_READER, TAGGER_FILES, SavedClassifier, saved_files
from ...models.reader.measured import READY_CORPORA
from ...models.tweets.labelling import labelling_request
from ...models.tweets.linking import linking_request
from ..posts.cascades.steps import ScoredCorpus
from ..posts.files import Excerpt
from ..posts.impacts.steps import CorpusImpacts
from ..posts.periods import ALWAYS, Stretch, in_whole_windows
from ..posts.reading import StoredReader, ready_reader, trained_reader
from ..posts.steps import ReadCorpus
from ..step import Step
from .asking import Asker, describe_llm
from .coverage import add_up_coverage, measure_coverage
from .embeddings import StoredEncoder, embed_corpus
from .interval_steps import Tested
from .raw_text import measure_on_raw_text
from .reader_training import train_ready_reader, tune_reader
from .scoring import Scorer, measure_on_corpus, score_as_read, score_corpus
from .searching import search_settings
from .splits import Splitting, hold_out_corpus, read_splits, split_training_corpora
from .training import Training, take_in_ready, take_in_saved, train_classifier

_EMBEDDING_VERSION = 2
_SCORING_VERSION = 2


@dataclass(frozen=True)
class Trained:
    seed: int
    fold: int | None
    step: Step

    def on(self, corpus: str, stage: str, version: int) -> Callable[..., Step]:
        """A step that publishes what the model makes of the corpus."""
        constants = {name: self.step.constants[name] for name in ("classifier_id", "classifier")} | {"corpus": corpus}
        subject = f"{self.step.subject}, corpus {corpus}"
        return partial(Step, self.step.lake, stage, version, subject, constants=constants)


@dataclass(frozen=True)
class ClassifierPlanner:
    lake: Lake
    name: str
    spec: ClassifierSpec
    corpora: Mapping[str, ReadCorpus]
    revision_of: Callable[[str, str | None], str]
    start: "ClassifierPlanner | None" = None
    llm: tuple[Access, CallStore] | None = None

    @cached_property
    def saved(self) -> SavedClassifier | None:
        folder = READY_READER if self.spec.is_ready else self.spec.saved
        return SavedClassifier.read(Path(folder)) if folder else None

    @cached_property
    def settings(self) -> Settings:
        return self.saved.settings if self.saved else self.spec.settings

    @cached_property
    def encoder(self) -> Pretrained | None:
        if self.is_reader:
            return Pretrained(READER_ENCODER, READER_ENCODER_REVISION)
        if "encoder" not in self.settings.kind.keys:
            return None
        name = self.settings.encoder
        return Pretrained(
            name, (self.saved and self.saved.encoder_revision) or self.revision_of(name, self.spec.encoder_revision)
        )

    @cached_property
    def models(self) -> list[Trained]:
        """The first one scores."""
        if self.saved:
            return [Trained(self.saved.seed, None, self._taken_in())]
        folds = range(1, self.spec.folds + 1) if self.spec.split == "topic" else [None]
        if self.llm:
            return [Trained(0, fold, self._described(fold)) for fold in folds]
        return [Trained(seed, fold, self._training(seed, fold)) for seed in self.spec.seeds for fold in folds]

    def searches(self) -> list[Step]:
        return [step for fold in dict.fromkeys(model.fold for model in self.models) if (step := self._search(fold))]

    @property
    def is_reader(self) -> bool:
        return self.settings.model == "reader"

    def reader(self, model: Trained) -> StoredReader[Step]:
        """What finds the events that the model links."""
        return trained_reader(model.step) if self.is_reader and not self.spec.is_ready else ready_reader(self.lake)

    def tests(self) -> list[Tested]:
        kind = (self.name, self.settings.model, self.settings.variant)
        return [
            Tested(*kind, model.seed, model.fold, corpus, model.step, self._test(model, corpus))
            for model in self.models
            for corpus in (*self.spec.train, *self.spec.test)
        ]

    def has_test_split(self, corpus: str) -> bool:
        return corpus in self.spec.test or self.spec.split != "corpus"

    def tests_on_raw_text(self) -> list[Step]:
        by_default = bool(self.spec.score) or self.is_reader or bool(self.llm)
        is_wanted = self._is_tuned or (by_default if self.spec.test_raw_text is None else self.spec.test_raw_text)
        return [
            self._test_on_raw_text(model, corpus)
            for model in self.models
            for corpus in (*self.spec.train, *self.spec.test)
            if is_wanted and model.seed == self.models[0].seed and self.has_test_split(corpus)
        ]

    def score(self, impacts: CorpusImpacts) -> ScoredCorpus:
        corpus, model, settings = impacts.corpus, self.models[0], self.settings
        scorer, stretches = self._scorer(model), corpus.stretches
        if settings.kind.reads_windows and "time" not in settings.ablate:
            stretches = in_whole_windows(stretches, settings.window_hours)
        has_read = self.is_reader and corpus.reader == self.reader(model)

        def step(stretch: Stretch) -> Step:
            excerpt = self._as_read(corpus.excerpt(stretch))
            scoring = model.on(corpus.name, "scoring", _SCORING_VERSION)(
                inputs=asdict(stretch),
                work=score_as_read,
                arguments=(model.step, excerpt),
                title=f"score {corpus.name} with {self.name}",
                partition=stretch.name,
                tables=("causal_links",),
            )
            if has_read:
                return scoring
            return self._using(scorer, replace(scoring, work=score_corpus, arguments=(scorer, excerpt)), "scoring")

        links = {stretch: step(stretch) for stretch in stretches}
        return ScoredCorpus(impacts, links, settings.radius_km, self.spec.cross_tweet_links)

    def coverage(self, corpus: ReadCorpus) -> Step:
        model = self.models[0]
        subject, title = f"{model.step.subject}, corpus {corpus.name}", f"{self.name}'s coverage of {corpus.name}"
        counts = [
            Step(
                self.lake,
                "coverage_counts",
                version=1,
                subject=subject,
                inputs=asdict(stretch),
                work=measure_coverage,
                arguments=(model.step, self._tweets(*self.spec.test), corpus.excerpt(stretch)),
                title=f"measure {title}",
                partition=stretch.name,
            )
            for stretch in in_whole_windows(corpus.stretches, self.settings.window_hours)
        ]
        return model.on(corpus.name, "coverage", 2)(
            inputs={}, work=add_up_coverage, arguments=(counts,), title=f"add up {title}", tables=("corpus_coverage",)
        )

    def _test(self, model: Trained, corpus: str) -> Step:
        scorer, (splits, position) = self._scorer(model), self._splits_of(corpus, model.fold)
        step = model.on(corpus, "testing", 3)(
            inputs={"position among the split corpora": position},
            work=measure_on_corpus,
            arguments=(scorer, self._labelled(corpus), splits, position, model.fold),
            title=f"test {self.name} on {corpus}, seed {model.seed}{_of_fold(model.fold)}",
            tables=("classifier_scores", *(["tweet_splits"] if model.seed == self.models[0].seed else [])),
        )
        return self._using(scorer, step, "triggers", splits, position)

    def _test_on_raw_text(self, model: Trained, corpus: str) -> Step:
        reader, (splits, position) = self.reader(model), self._splits_of(corpus, model.fold)
        scorer = model.step if self.is_reader else self._scorer(model)
        ready = ready_reader(self.lake) if self._is_tuned else None
        step = model.on(corpus, "raw_text_testing", 3)(
            inputs={"position among the split corpora": position, "reader": reader.identity},
            work=measure_on_raw_text,
            arguments=(scorer, reader, ready, self._labelled(corpus, alone=True), splits, position),
            title=f"test {self.name} on the raw text of {corpus}{_of_fold(model.fold)}",
            tables=("raw_text_scores", *(["tuning_gains"] if ready else [])),
            uses_model=True,
        )
        return self._using(scorer, step, "raw text", splits, position) if isinstance(scorer, Asker) else step

    def _using(
        self, scorer: Scorer[Step] | Asker[Step], step: Step, task: str, splits: Step | None = None, position: int = 0
    ) -> Step:
        if isinstance(scorer, Scorer):
            memos = (scorer.memo, scorer.encoder.memo) if scorer.encoder else (scorer.memo,)
            return replace(step, uses_model=True, memos=memos)
        request = labelling_request("any") if task == "raw text" else linking_request("a b", [(0, 1), (2, 3)])
        asked = {"model": scorer.model.identity.key, "prompt": fingerprint(asdict(request)), "task": task}
        return replace(
            step,
            stage=CLASSIFIER_REQUESTS.name,
            subject=f"{step.subject}, {task}",
            inputs={name: value for name, value in step.inputs.items() if name != "reader"} | asked,
            tables=(*step.tables, CLASSIFIER_REQUESTS.name),
            constants={**step.constants, "task": task, "model": str(self.spec.llm)},
            uses_model=False,
            asks=(scorer.model,),
            calls=len(read_splits(splits.folder, position).filter(split="test")) if splits and splits.done else 0,
        )

    @property
    def _is_tuned(self) -> bool:
        return self.is_reader and bool(self.spec.train)

    @cached_property
    def _embedder(self) -> StoredEncoder | None:
        if not (self.encoder and self.settings.kind.reads_embeddings):
            return None
        return StoredEncoder(self.encoder, Memo.of(self.lake, "embeddings", _EMBEDDING_VERSION, self.encoder.revision))

    def _scorer(self, model: Trained) -> Scorer[Step] | Asker[Step]:
        if self.llm:
            return Asker(model.step, *self.llm)
        return Scorer(model.step, Memo.of(self.lake, "scores", _SCORING_VERSION, model.step.key), self._embedder)

    def _as_read(self, excerpt: Excerpt[Step]) -> Excerpt[Step]:
        """Only what the model reads, so that nothing else can have it run again."""
        return excerpt if self.settings.kind.reads_windows else replace(excerpt, places=())

    def _labelled(self, corpus: str, alone: bool = False) -> Excerpt[Step]:
        read, encoder = self.corpora[corpus], self._embedder
        excerpt, is_whole = read.labelled, self.spec.unlabelled_neighbours and not alone
        if is_whole:
            excerpt = (read if read.reader else read.read_by(ready_reader(self.lake))).excerpt(ALWAYS)
        embeddings = encoder and Step(
            self.lake,
            "embeddings",
            _EMBEDDING_VERSION,
            subject=f"{'all' if is_whole else 'labelled'} events of corpus {corpus}, encoder {encoder.pretrained.name}",
            inputs={"encoder revision": encoder.pretrained.revision},
            work=embed_corpus,
            arguments=(encoder, replace(excerpt, places=())),
            title=f"embed the {'' if is_whole else 'labelled '}tweets of {corpus}",
            uses_model=True,
            memos=(encoder.memo,),
        )
        return replace(self._as_read(excerpt), embeddings=embeddings)

    def _tweets(self, *corpora: str) -> list[Step]:
        return [self.corpora[name].labelled.tweets[0] for name in corpora]

    def _splits(self, fold: int | None) -> Step:
        names, how = self.spec.train, Splitting(self.spec.split, fold, fold and self.spec.folds, self.is_reader)
        part = f", fold {fold} of {how.folds}" if fold else ""
        return Step(
            self.lake,
            "splits",
            version=2,
            subject=f"training corpora {', '.join(names)}, by {how.by}{part}{', for a reader' * self.is_reader}",
            inputs={"split": asdict(how)},
            work=split_training_corpora,
            arguments=(self.name, how, dict(zip(names, self._tweets(*names), strict=True))),
            title=f"split {', '.join(names)} by {how.by}{part}",
        )

    def _splits_of(self, corpus: str, fold: int | None) -> tuple[Step, int]:
        if corpus in self.spec.train:
            return self._splits(fold), self.spec.train.index(corpus)
        learned = self._splits(fold) if self.spec.train else self.models[0].step
        return Step(
            self.lake,
            "splits",
            version=3,
            subject=f"test corpus {corpus}, apart from {learned.subject}",
            inputs={"split": "whole"},
            work=hold_out_corpus,
            arguments=(self.name, corpus, *self._tweets(corpus), self._tweets(*self.spec.train), learned),
            title=f"hold out {corpus}",
        ), 0

    def _inputs(self, seed: int) -> dict[str, Any]:
        return self.settings.in_effect() | {"seed": seed, "encoder": self.encoder and self.encoder.revision}

    def _job(self, seed: int, fold: int | None) -> Training[Step]:
        labelled = {corpus: self._labelled(corpus) for corpus in self.spec.train}
        start = self.start.models[0].step if self.start else None
        return Training(self.settings, self.encoder, seed, fold, self._splits(fold), labelled, start)

    def _search(self, fold: int | None) -> Step | None:
        if not (trials := self.spec.trials):
            return None
        return Step(
            self.lake,
            "search",
            version=1,
            subject=f"classifier {self.name}{_of_fold(fold)}",
            inputs=self._inputs(self.spec.seeds[0]) | {"search": trials},
            work=search_settings,
            arguments=(self._job(self.spec.seeds[0], fold), trials),
            title=f"search the settings of {self.name}{_of_fold(fold)}",
            tables=(SEARCH_TRIALS.name,),
            constants={"classifier": self.name},
            uses_model=True,
        )

    def _described(self, fold: int | None) -> Step:
        assert self.llm
        subject, inputs = f"classifier {self.name}{_of_fold(fold)}", {"model": self.llm[0].identity.key, "fold": fold}
        step = Step(self.lake, "llm_classifiers", 1, subject, inputs, describe_llm, (fold,), tables=("classifiers",))
        return self._named(replace(step, title=f"describe {self.name}{_of_fold(fold)}"), ())

    def _training(self, seed: int, fold: int | None) -> Step:
        inputs = self._inputs(seed)
        if self.spec.source_texts:
            work, job, corpora = train_ready_reader, (self.settings, seed, Path(self.spec.source_texts)), READY_CORPORA
            inputs["labels"] = [user_files(self.lake).fingerprint(file) for file in (POSTS, WRITTEN)]
        else:
            work, corpora = tune_reader if self.is_reader else train_classifier, self.spec.train
            job = (replace(self._job(seed, fold), search=self._search(fold)),)
            inputs |= {"ready reader": ready_reader(self.lake).identity} if self.is_reader else {}
        step = Step(
            self.lake,
            "training",
            version=4,
            subject=f"classifier {self.name}, seed {seed}{_of_fold(fold)}",
            inputs=inputs,
            work=work,
            arguments=job,
            title=f"train {self.name}, seed {seed}{_of_fold(fold)}",
            tables=("classifiers", "training_curves"),
            uses_model=True,
        )
        checkpoints = Memo.of(self.lake, "checkpoints", step.key).folder
        return self._named(replace(step, arguments=(*job, checkpoints)), corpora)

    def _taken_in(self) -> Step:
        assert self.saved
        files = saved_files(Path(self.spec.saved or READY_READER))
        if any(file.name in TAGGER_FILES for file in files):
            report_warning(f"{self.spec.saved} has a trigger tagger. It is kept, and the reader finds the triggers.")
        step = Step(
            self.lake,
            "saved_classifiers",
            version=1,
            subject=f"classifier {self.name}",
            inputs={"files": {file.name: user_files(self.lake).fingerprint(file) for file in files}},
            work=take_in_saved if self.spec.saved else take_in_ready,
            arguments=(files,) if self.spec.saved else (),
            title=f"take in the saved classifier {self.name}" if self.spec.saved else "take in the ready reader",
            tables=("classifiers",),
        )
        return self._named(step, tuple(self.saved.training_corpora))

    def _named(self, step: Step, corpora: tuple[str, ...]) -> Step:
        constants = {
            "classifier_id": f"{self.name}-{step.key[:8]}",
            "classifier": self.name,
            "training_corpora": ", ".join(corpora),
            "folder": _within_lake(step),
        }
        return replace(step, constants=constants | ({"encoder": self.encoder.name} if self.encoder else {}))


def _within_lake(step: Step) -> str:
    return step.folder.relative_to(step.lake.root).as_posix()


def _of_fold(fold: int | None) -> str:
    return f", fold {fold}" if fold else ""
