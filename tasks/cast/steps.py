"""Plans CaST's steps, from files of tweets to scored links. Nothing heavy is imported until a step works."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ...data_contracts.experiment.tweets import ClassifierSpec, CorpusSpec
from ..step import Step
from ..storage.fingerprint import file_fingerprint
from ..storage.lake import Lake
from .files import CorpusFolders


@dataclass(frozen=True)
class CastSteps:
    """In the order they run. The steps within one tuple do not need each other."""

    ingest: tuple[Step, ...]
    # Also splits the labelled corpora, so that unusable labels are refused before any model is loaded.
    events: tuple[Step, ...]
    embeddings: tuple[Step, ...]
    training: tuple[Step, ...]
    scoring: tuple[Step, ...]


@dataclass(frozen=True)
class _CorpusSteps:
    ingest: Step
    events: Step
    embeddings: Step

    @property
    def folders(self) -> CorpusFolders:
        return CorpusFolders(self.ingest.folder, self.events.folder, self.embeddings.folder)


@dataclass(frozen=True)
class _Splits:
    """Where a corpus's splits are: the step, and the corpus's position among those that it splits."""

    step: Step
    position: int


def cast_steps(
    lake: Lake,
    corpora: Mapping[str, CorpusSpec],
    classifiers: Mapping[str, ClassifierSpec],
    revision_of: Callable[[str], str],
) -> CastSteps:
    ingest = {name: _ingest(lake, name, spec) for name, spec in corpora.items()}
    events = {name: _events(name, step) for name, step in ingest.items()}
    embeddings: dict[tuple[str, str], Step] = {}
    splitting: dict[str, Step] = {}
    training: list[Step] = []
    scoring: list[Step] = []
    for name, spec in classifiers.items():
        revision = revision_of(spec.encoder)
        used: dict[str, _CorpusSteps] = {}
        for corpus in (*spec.train, *spec.test, *spec.score):
            step = _embeddings(corpus, spec.encoder, revision, ingest[corpus], events[corpus])
            used[corpus] = _CorpusSteps(ingest[corpus], events[corpus], embeddings.setdefault((corpus, revision), step))
        splits = _splits(name, spec, ingest)
        for held in splits.values():
            splitting.setdefault(held.step.key, held.step)
        for seed in spec.seeds:
            training.append(_training(name, spec, revision, seed, used, splits[spec.train[0]].step))
            scoring.extend(_scoring(spec, seed, training[-1], used, splits))
    return CastSteps(
        ingest=tuple(ingest.values()),
        events=(*events.values(), *splitting.values()),
        embeddings=tuple(embeddings.values()),
        training=tuple(training),
        scoring=tuple(scoring),
    )


def _ingest(lake: Lake, corpus: str, spec: CorpusSpec) -> Step:
    # In order of content, so that renaming the files changes nothing.
    files = sorted((file_fingerprint(path), path) for path in spec.path)
    return Step(
        lake,
        "tweets",
        version=1,
        subject=f"corpus {corpus}",
        inputs={
            "files": [content for content, _ in files],
            "columns": spec.columns,
            "sample_every": spec.sample_every,
            "sample": spec.sample,
        },
        work=_work(
            "..readers.tweets.ingest.ingest_tweets",
            tuple(path for _, path in files),
            spec.columns,
            spec.sample_every,
            spec.sample,
        ),
        tables=("tweets", "rejected_rows", "source_rows"),
        labels={"corpus": corpus, "source": f"corpora.{corpus}"},
    )


def _events(corpus: str, ingest: Step) -> Step:
    return Step(
        ingest.lake,
        "events",
        version=1,
        subject=f"corpus {corpus}",
        inputs={},
        work=_work(".events.find_events", corpus, ingest.folder),
        needs=(ingest,),
        tables=("events", "place_mentions"),
        labels={"corpus": corpus},
    )


def _splits(classifier: str, spec: ClassifierSpec, ingest: Mapping[str, Step]) -> dict[str, _Splits]:
    """The splits of each corpus under `train` and `test`."""
    folders = {corpus: ingest[corpus].folder for corpus in spec.train}
    together = Step(
        ingest[spec.train[0]].lake,
        "splits",
        version=1,
        subject=f"training corpora {', '.join(spec.train)}",
        inputs={"use": "train"},
        work=_work(".splits.split_training_corpora", classifier, folders),
        needs=tuple(ingest[corpus] for corpus in spec.train),
    )
    splits = {corpus: _Splits(together, position) for position, corpus in enumerate(spec.train)}
    for corpus in spec.test:
        held_out = replace(
            together,
            subject=f"test corpus {corpus}, {together.subject}",
            inputs={"use": "test"},
            work=_work(".splits.hold_out_corpus", classifier, corpus, ingest[corpus].folder, folders),
            needs=(ingest[corpus], *together.needs),
        )
        splits[corpus] = _Splits(held_out, 0)
    return splits


def _embeddings(corpus: str, encoder: str, revision: str, ingest: Step, events: Step) -> Step:
    return Step(
        ingest.lake,
        "embeddings",
        version=1,
        subject=f"corpus {corpus}, encoder {encoder}",
        inputs={"encoder revision": revision},
        work=_work(".embeddings.embed_corpus", encoder, revision, ingest.folder, events.folder),
        needs=(ingest, events),
        uses_model=True,
    )


def _training(
    classifier: str,
    spec: ClassifierSpec,
    revision: str,
    seed: int,
    used: Mapping[str, _CorpusSteps],
    splits: Step,
) -> Step:
    corpora = [used[corpus] for corpus in spec.train]
    step = Step(
        splits.lake,
        "training",
        version=2,
        subject=f"classifier {classifier}, seed {seed}",
        inputs={"model": spec.model, "seed": seed, **spec.settings.model_dump()},
        work=_work(".training.train_classifier", spec, revision, seed, [c.folders for c in corpora], splits.folder),
        needs=(splits, *(corpus.embeddings for corpus in corpora)),
        tables=("classifiers", "training_curves"),
        uses_model=True,
    )
    labels = {
        "classifier_id": f"{classifier}-{step.key[:8]}",
        "classifier": classifier,
        "encoder": spec.encoder,
        "training_corpora": ", ".join(spec.train),
        "folder": step.folder.relative_to(step.lake.root).as_posix(),
    }
    return replace(step, labels=labels)


def _scoring(
    spec: ClassifierSpec,
    seed: int,
    training: Step,
    used: Mapping[str, _CorpusSteps],
    splits: Mapping[str, _Splits],
) -> Iterator[Step]:
    """Every seed is measured on the labelled corpora; only the first one's links are published."""
    first = seed == spec.seeds[0]
    for corpus, steps in used.items():
        split = splits.get(corpus)
        published = {
            "classifier_scores": split is not None,
            "tweet_splits": first and split is not None,
            "causal_links": first and corpus in spec.score,
        }
        if not any(published.values()):
            continue
        yield Step(
            training.lake,
            "scoring",
            version=1,
            subject=f"{training.subject}, corpus {corpus}",
            inputs={"position among the split corpora": split and split.position},
            work=_work(
                ".scoring.score_corpus",
                training.folder,
                steps.folders,
                split and (split.step.folder, split.position),
            ),
            needs=(training, steps.embeddings, *([split.step] if split else [])),
            tables=tuple(table for table, wanted in published.items() if wanted),
            labels={name: training.labels[name] for name in ("classifier_id", "classifier")} | {"corpus": corpus},
            uses_model=True,
        )


def _work(function: str, *arguments: Any) -> Callable[[Path], None]:
    """Names the function, relative to this package, so that only the worker imports torch."""
    return partial(_call, function, *arguments)


def _call(function: str, *arguments: Any) -> None:
    module, name = function.rsplit(".", 1)
    getattr(import_module(module, __package__), name)(*arguments)
