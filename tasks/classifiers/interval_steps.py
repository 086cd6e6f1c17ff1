"""Plans the step that gives intervals and differences, one for each labelled corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    by_corpus: dict[str, list[Tested]] = {}
    for one in sorted(tests, key=lambda s: (s.corpus, s.classifier, s.variant, s.seed, s.fold or 0)):
        by_corpus.setdefault(one.corpus, []).append(one)
    return [_step(corpus, models) for corpus, models in by_corpus.items()]


def _step(corpus: str, tests: Sequence[Tested]) -> Step:
    by_classifier: dict[tuple[str, str], list[Tested]] = {}
    for one in tests:
        by_classifier.setdefault((one.classifier, one.variant), []).append(one)
    firsts = [models[0] for models in by_classifier.values()]
    entrants = [_entrant(models, firsts) for models in by_classifier.values()]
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
    seeds = dict.fromkeys(one.seed for one in models)
    folds = tuple(tuple(one.step for one in models if one.seed == seed) for seed in seeds)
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
