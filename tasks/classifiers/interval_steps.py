"""Plans one step of evidence for each labelled corpus. Nothing heavy is imported until a step works."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...data_contracts.tables.intervals import TABLES
from ..step import Step, deferred
from .planned import Scored


@dataclass(frozen=True)
class Entrant:
    """A classifier, with all its seeds and folds."""

    classifier: str
    model: str
    variant: str
    # For each seed, the folders in which its folds scored the corpus.
    seeds: tuple[tuple[Path, ...], ...]
    # The full classifiers that it should be measured against, the most like it first.
    references: tuple[str, ...]


def evidence_steps(scored: Sequence[Scored]) -> list[Step]:
    """`scored` has every trained model on every corpus for which it has `tweet_splits`."""
    by_corpus: dict[str, list[Scored]] = {}
    for one in sorted(scored, key=lambda s: (s.corpus.name, s.classifier, s.variant, s.seed, s.fold or 0)):
        by_corpus.setdefault(one.corpus.name, []).append(one)
    return [_step(corpus, models) for corpus, models in by_corpus.items()]


def _step(corpus: str, scored: Sequence[Scored]) -> Step:
    by_classifier: dict[tuple[str, str], list[Scored]] = {}
    for one in scored:
        by_classifier.setdefault((one.classifier, one.variant), []).append(one)
    firsts = [models[0] for models in by_classifier.values()]
    entrants = [_entrant(models, firsts) for models in by_classifier.values()]
    return Step(
        scored[0].step.lake,
        "evidence",
        version=1,
        subject=f"corpus {corpus}",
        inputs={
            "classifiers": [[s.classifier, s.model, s.variant, s.seed, s.fold] for s in scored],
            "references": [list(entrant.references) for entrant in entrants],
        },
        work=deferred(".tasks.classifiers.weighing.weigh_evidence", entrants),
        needs=tuple(one.step for one in scored),
        tables=tuple(table.name for table in TABLES),
        constants={"corpus": corpus},
    )


def _entrant(models: Sequence[Scored], others: Sequence[Scored]) -> Entrant:
    first = models[0]
    seeds = dict.fromkeys(one.seed for one in models)
    folders = tuple(tuple(one.step.folder for one in models if one.seed == seed) for seed in seeds)
    return Entrant(first.classifier, first.model, first.variant, folders, _references(first, others))


def _references(one: Scored, others: Sequence[Scored]) -> tuple[str, ...]:
    """An ablation is measured against its own full model, and any other method against CaST."""
    if (one.model, one.variant) == ("cast", "full"):
        return ()
    model = "cast" if one.variant == "full" else one.model

    def likeness(other: Scored) -> tuple[bool, int, int]:
        ours, theirs = one.training, other.training
        return (
            other.classifier == one.classifier,
            sum(ours.constants.get(name) == theirs.constants.get(name) for name in ("encoder", "training_corpora")),
            sum(theirs.inputs.get(name) == value for name, value in ours.inputs.items()),
        )

    full = [other for other in others if (other.model, other.variant) == (model, "full")]
    return tuple(other.classifier for other in sorted(full, key=likeness, reverse=True))
