"""Weighs the classifiers that were tested on one corpus: intervals, paired differences, calibration and curves."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import permutations
from pathlib import Path
from typing import Any, Generic

import numpy as np
import polars as pl

from ...adapters.lake.frames import scan
from ...data_contracts.table import Table
from ...data_contracts.tables.intervals import (
    CALIBRATION_BINS,
    CALIBRATION_SCORES,
    PRECISION_RECALL_CURVES,
    SCORE_DIFFERENCES,
    SCORE_INTERVALS,
)
from ...models.classifiers.intervals import (
    Judged,
    Resampled,
    bootstrap,
    brier_score,
    precision_recall_curve,
    reliability,
)
from ..posts.periods import F

Row = dict[str, Any]


@dataclass(frozen=True)
class Entrant(Generic[F]):
    """A classifier, with all its seeds and folds."""

    classifier: str
    model: str
    variant: str
    # For each seed, its folds' tests on the corpus.
    seeds: tuple[tuple[F, ...], ...]
    # The full classifiers that it should be measured against, the most like it first.
    references: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Tested:
    entrant: Entrant[Path]
    seeds: list[Judged]
    tweets: int
    metrics: dict[str, Resampled]

    @property
    def names(self) -> Row:
        return {"classifier": self.entrant.classifier, "model": self.entrant.model, "variant": self.entrant.variant}

    def pooled(self) -> tuple[np.ndarray, np.ndarray]:
        """Every seed's labels and probabilities."""
        return np.concatenate([s.labels for s in self.seeds]), np.concatenate([s.probabilities for s in self.seeds])


def weigh_classifiers(entrants: Sequence[Entrant[Path]], folder: Path) -> None:
    groups = list(_tested_alike(entrants))
    everyone = [tested for group in groups for tested in group]
    _write([row for group in groups for row in _differences(group)], SCORE_DIFFERENCES, folder)
    for table, rows_of in (
        (SCORE_INTERVALS, _intervals),
        (CALIBRATION_SCORES, _calibration),
        (CALIBRATION_BINS, _bins),
        (PRECISION_RECALL_CURVES, _curve),
    ):
        _write([tested.names | row for tested in everyone for row in rows_of(tested)], table, folder)


def _tested_alike(entrants: Sequence[Entrant[Path]]) -> Iterator[list[_Tested]]:
    """Groups of classifiers with the same test tweets. One that was only trained on the corpus is in none."""
    groups: dict[frozenset[str], dict[Entrant[Path], list[Judged]]] = {}
    for entrant in entrants:
        seeds = [tested_pairs(folds) for folds in entrant.seeds]
        tweets, *others = {frozenset(pairs["tweet_id"]) for pairs in seeds}
        if others:
            raise ValueError(f"The seeds of classifier {entrant.classifier} were tested on different tweets.")
        if tweets:
            groups.setdefault(tweets, {})[entrant] = [as_judged(pairs) for pairs in seeds]
    for tweets, group in groups.items():
        scores = bootstrap(list(group.values()), len(tweets))
        yield [_Tested(e, group[e], len(tweets), metrics) for e, metrics in zip(group, scores, strict=True)]


def tested_pairs(folds: Sequence[Path]) -> pl.DataFrame:
    columns = ("tweet_id", "cause_event_id", "effect_event_id", "probability", "is_causal", "labelled_causal")
    return pl.concat(
        scan(folder, "causal_links")
        .select(*columns, fold=pl.lit(fold))
        .join(scan(folder, "tweet_splits").filter(split="test"), on="tweet_id", how="semi", maintain_order="left")
        .drop_nulls("labelled_causal")
        for fold, folder in enumerate(folds)
    ).collect()


def as_judged(pairs: pl.DataFrame) -> Judged:
    ends = ("cause_event_id", "effect_event_id")
    unordered = pl.struct("fold", first=pl.min_horizontal(ends), second=pl.max_horizontal(ends))
    numbers = pairs.select(tweets=pl.col("tweet_id").rank("dense") - 1, unordered=unordered.rank("dense") - 1)
    return Judged(
        tweets=numbers["tweets"].cast(pl.Int64).to_numpy(),
        unordered=numbers["unordered"].cast(pl.Int64).to_numpy(),
        labels=pairs["labelled_causal"].to_numpy(),
        probabilities=pairs["probability"].to_numpy(),
        verdicts=pairs["is_causal"].to_numpy(),
    )


def _intervals(tested: _Tested) -> Iterator[Row]:
    for metric, resampled in tested.metrics.items():
        yield {"metric": metric, **asdict(resampled.interval()), "seeds": len(tested.seeds), "tweets": tested.tweets}


def _differences(group: Sequence[_Tested]) -> Iterator[Row]:
    full = {tested.entrant.classifier: tested for tested in group if tested.entrant.variant == "full"}
    for one, other in permutations(group, 2):
        reference = next((full[name] for name in one.entrant.references if name in full), None)
        for metric in one.metrics:
            interval = (one.metrics[metric] - other.metrics[metric]).interval()
            yield one.names | {
                "versus": other.entrant.classifier,
                "versus_model": other.entrant.model,
                "versus_variant": other.entrant.variant,
                "is_reference": other is reference,
                "metric": metric,
                "difference": interval.estimate,
                "low": interval.low,
                "high": interval.high,
                "excludes_zero": interval.low > 0 or interval.high < 0,
                "tweets": one.tweets,
            }


def _calibration(tested: _Tested) -> Iterator[Row]:
    """Seed by seed, since pooling would let one's overconfidence cancel another's caution."""
    errors = [reliability(s.labels, s.probabilities).expected_calibration_error for s in tested.seeds]
    yield {
        "expected_calibration_error": np.mean(errors),
        "brier_score": np.mean([brier_score(s.labels, s.probabilities) for s in tested.seeds]),
        "seeds": len(tested.seeds),
    }


def _bins(tested: _Tested) -> Iterator[Row]:
    return pl.DataFrame(asdict(reliability(*tested.pooled()))).iter_rows(named=True)


def _curve(tested: _Tested) -> Iterator[Row]:
    threshold, precision, recall = precision_recall_curve(*tested.pooled())
    return pl.DataFrame({"threshold": threshold, "precision": precision, "recall": recall}).iter_rows(named=True)


def _write(rows: list[Row], table: Table, folder: Path) -> None:
    frame = pl.DataFrame(rows, table.schema(without=("corpus",)))
    frame.fill_nan(None).write_parquet(folder / f"{table.name}.parquet")
