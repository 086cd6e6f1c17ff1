"""What the tweet steps are told when they are planned. It pickles, and imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import polars as pl

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.frames import read
from ...adapters.lake.memo import Memo
from ...data_contracts.experiment.classifiers import Settings
from ..posts.files import CorpusFolders
from ..step import Step

if TYPE_CHECKING:
    from .triggers import StoredTagger


@dataclass(frozen=True)
class CorpusSteps:
    name: str
    # Its folder has `tweets`, `labelled_events` and `labelled_links`.
    tweets: Step
    # `place_mentions`, `time_mentions` and `tweet_positions`.
    places: Step
    # `events`, and `links`: the labelled ones, by event_id.
    events: Step


@dataclass(frozen=True)
class Scored:
    """One trained model's judgement of one corpus."""

    classifier: str
    model: str
    # "full", "no_space", "no_time" or "no_space_time".
    variant: str
    seed: int
    # From 1 where the classifier is cross-validated; each fold tests other tweets.
    fold: int | None
    corpus: CorpusSteps
    # `classifiers`, with the threshold.
    training: Step
    # `causal_links` and, for a labelled corpus, `tweet_splits`. Its labels name the classifier and the corpus.
    step: Step


@dataclass(frozen=True)
class Splitting:
    by: Literal["hash", "time", "corpus", "topic"]
    fold: int | None = None
    folds: int | None = None


@dataclass(frozen=True)
class SplitFile:
    """The splits of the corpus at this position among those that were split together."""

    folder: Path
    position: int

    def read(self) -> pl.DataFrame:
        return read(self.folder, f"splits-{self.position}")

    def write(self, tweets: pl.DataFrame) -> None:
        tweets.select("tweet_id", "split").write_parquet(self.folder / f"splits-{self.position}.parquet")


@dataclass(frozen=True)
class TrainingJob:
    settings: Settings
    encoder: Pretrained | None
    seed: int
    fold: int | None
    corpora: Mapping[str, tuple[CorpusFolders, SplitFile]]


@dataclass(frozen=True)
class RawTextJob:
    trained: Path
    scores: Memo
    tagger: "StoredTagger | None"
    # For a model that reads embeddings.
    embedding: tuple[Pretrained, Memo] | None
    corpus: CorpusFolders
    splits: SplitFile
