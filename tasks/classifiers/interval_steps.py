"""Plans the step that gives intervals and differences, one for each labelled corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ...data_contracts.tables.intervals import TABLES
from ..step import Step
from .weighing import Entrant, weigh_classifiers


@dataclass(frozen=True)
class Tested:
    """One trained model's test on one corpus."""

    classifier: str
    model: str
    # "full", "no_space", "no_time" or "no_space_time".
    variant: str
    seed: int
    # From 1 where the classifier is cross-validated; each fold tests other tweets.
    fold: int | None
    corpus: str
    training: Step
    # `causal_links` and `tweet_splits`.
    step: Step


def interval_steps(tests: Sequence[Tested]) -> list[Step]:
    """`tests` has every trained model on every corpus that has a test split for it."""
    in_order = sorted(tests, key=lambda s: (s.corpus, s.classifier, s.variant, s.seed, s.fold or 0))
    return [_step(corpus, list(models)) for corpus, models in groupby(in_order, lambda s: s.corpus)]


def _step(corpus: str, tests: Sequence[Tested]) -> Step:
    by_classifier = [list(models) for _, models in groupby(tests, lambda s: (s.classifier, s.variant))]
    entrants = [_entrant(models, [others[0] for others in by_classifier]) for models in by_classifier]
    return Step(
        tests[0].step.lake,
        "intervals",
        version=1,
        subject=f"corpus {corpus}",
        inputs={
            "classifiers": [[s.classifier, s.model, s.variant, s.seed, s.fold] for s in tests],
            "references": [list(entrant.references) for entrant in entrants],
        },
        work=weigh_classifiers,
        arguments=(entrants,),
        title=f"compare the classifiers on {corpus}",
        tables=tuple(table.name for table in TABLES),
        constants={"corpus": corpus},
    )


def _entrant(models: Sequence[Tested], others: Sequence[Tested]) -> Entrant[Step]:
    first = models[0]
    folds = tuple(tuple(one.step for one in seeded) for _, seeded in groupby(models, lambda s: s.seed))
    return Entrant(first.classifier, first.model, first.variant, folds, _references(first, others))


def _references(one: Tested, others: Sequence[Tested]) -> tuple[str, ...]:
    """An ablation is measured against its own full model, and any other method against CaST."""
    if (one.model, one.variant) == ("cast", "full"):
        return ()
    model = "cast" if one.variant == "full" else one.model

    def likeness(other: Tested) -> tuple[bool, int, int]:
        ours, theirs = one.training, other.training
        return (
            other.classifier == one.classifier,
            sum(ours.constants.get(name) == theirs.constants.get(name) for name in ("encoder", "training_corpora")),
            sum(theirs.inputs.get(name) == value for name, value in ours.inputs.items()),
        )

    full = [other for other in others if (other.model, other.variant) == (model, "full")]
    return tuple(other.classifier for other in sorted(full, key=likeness, reverse=True))
