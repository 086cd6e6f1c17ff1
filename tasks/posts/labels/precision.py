"""How often a corpus's claims are right, from a person's answers about random samples of them."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ....adapters.lake.frames import read, write_table
from ....data_contracts.tables.classifiers import CAUSAL_LINKS
from ....data_contracts.tables.labels import REVIEW_ANSWERS, REVIEW_PRECISION
from ...step import Step


def precision_steps(planned: Sequence[Step]) -> list[Step]:
    """One for each corpus whose answers are among the steps, as are those that score it."""
    scoring = [step.constants for step in planned if CAUSAL_LINKS.name in step.tables]

    def step(answers: Step) -> Step:
        corpus = answers.constants["corpus"]
        models = sorted({_model(scored["classifier_id"]) for scored in scoring if scored["corpus"] == corpus})
        return Step(
            answers.lake,
            REVIEW_PRECISION.name,
            version=1,
            subject=answers.subject,
            inputs={"classifiers": models},
            work=measure_precision,
            arguments=(answers, models),
            title=f"measure the precision of {corpus}",
            tables=(REVIEW_PRECISION.name,),
            constants={"corpus": corpus},
        )

    return [step(answers) for answers in planned if REVIEW_ANSWERS.name in answers.tables]


def measure_precision(answered: Path, models: Sequence[str], folder: Path) -> None:
    answers = read(answered, REVIEW_ANSWERS.name)
    is_current = pl.Series([_model(drawn_from) in models for drawn_from in answers["drawn_from"]], dtype=pl.Boolean)
    sample = ["claim", "drawn_type"]
    counts = (
        answers.with_columns(is_current=is_current, drawn_type=pl.when("by_type").then("event_type"))
        # Answers about an earlier model stand only until there are some about today's.
        .filter(pl.col("is_current") == pl.col("is_current").any().over(sample))
        .unique([*sample, "tweet_id", "cause", "event_type"])
        .group_by(sample)
        .agg(answered=pl.len(), correct=pl.col("is_correct").sum(), reader_changed=~pl.col("is_current").any())
        .sort(sample)
        .rename({"drawn_type": "event_type"})
    )
    intervals = [_wilson(*row) for row in counts.select("correct", "answered").iter_rows()]
    rows = counts.hstack(pl.DataFrame(intervals, {"low": pl.Float64, "high": pl.Float64}, orient="row"))
    write_table(rows.with_columns(precision=pl.col("correct") / pl.col("answered")), REVIEW_PRECISION, folder)


def _model(classifier_id: str) -> str:
    """Its fingerprint, which another name in the experiment file leaves alone."""
    return classifier_id.rpartition("-")[2]


def _wilson(correct: int, answered: int) -> tuple[float, float]:
    from scipy.stats import binomtest

    low, high = binomtest(correct, answered).proportion_ci(method="wilson")
    return float(low), float(high)
