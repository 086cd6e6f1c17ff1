"""Scores both matchers on labelled matches, and fits the semantic matcher's weights.

The file has the columns event, reference_event and label: same, opposite or different.
"""

import argparse
import hashlib
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from knockon.adapters.hub.models import resolve_revision
from knockon.adapters.lake.memo import Memo
from knockon.adapters.readers.reference import read_reference
from knockon.models.graphs.validity import Reference, fuzzy_matches
from knockon.models.matching.confirmation import SCORER, Scorer, likeness
from knockon.models.matching.semantic import SemanticMatcher
from knockon.tasks.references.matchers import ENCODER
from knockon.tasks.references.vectors import StoredVectors

FOLDS = 5
REPEATS = 5
# The threshold is the lowest at which the training rows are still matched this precisely.
TRAINING_PRECISION = 0.92


def fit(rows, reference_events, embed):
    read = SemanticMatcher(reference_events, embed).read
    pairs = [(read(event), read(other), label) for event, other, label in rows.iter_rows()]
    variables = {event.variable for *events, _ in pairs for event in events}
    texts = sorted({text for variable in variables for text in (variable.text, *dict(variable.terms).values())})
    vectors = dict(zip(texts, embed(texts), strict=True))
    usable = [(x, a.sign == b.sign, label) for a, b, label in pairs if (x := likeness(a.variable, b.variable, vectors))]
    features, same_sign, labels = map(np.array, zip(*usable, strict=True))

    regression = LogisticRegression(C=10).fit(features, labels != "different")
    scores, is_same = regression.predict_proba(features)[same_sign, 1], labels[same_sign] == "same"
    threshold = min(score for score in scores if is_same[scores >= score].mean() >= TRAINING_PRECISION)
    return Scorer(
        tuple(regression.coef_[0].round(2).tolist()), *np.round([*regression.intercept_, threshold], 2).tolist()
    )


def with_answers(rows, matches):
    said = {(e, m.reference_event): "opposite" if m.is_opposite else "same" for e in matches for m in matches[e]}
    return rows.with_columns(said=pl.Series([said.get(row[:2], "different") for row in rows.iter_rows()]))


def report(title, rows):
    def share(among, hit):
        chosen = rows.filter(among)
        hits = len(chosen.filter(hit))
        return f"{hits / max(1, len(chosen)):.3f} ({hits}/{len(chosen)})"

    label, said = pl.col("label"), pl.col("said")
    print(
        f"{title}\n  same: precision {share(said == 'same', label == 'same')}, "
        f"recall {share(label == 'same', said == 'same')}"
        f"\n  opposites taken as the same: {share(label == 'opposite', said == 'same')}"
        f"\n  opposite: precision {share(said == 'opposite', label == 'opposite')}, "
        f"recall {share(label == 'opposite', said == 'opposite')}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--reference", type=Path, help="retrieve from this whole reference")
    parser.add_argument("--fit", action="store_true", help="cross-validate by event, and print new weights")
    options = parser.parse_args()
    rows = pl.read_csv(options.labels).select("event", "reference_event", "label")
    known = set(rows["reference_event"])
    if options.reference:
        known |= {event for row in read_reference([options.reference], {}).rows.rows() for event in row[:2]}
    known = sorted(known)
    report("fuzzy", with_answers(rows, fuzzy_matches(rows["event"], Reference((event, event) for event in known))))

    with tempfile.TemporaryDirectory() as scratch:
        embed = StoredVectors(ENCODER, resolve_revision(ENCODER), Memo(Path(scratch)))

        def answered(rows, scorer):
            return with_answers(rows, SemanticMatcher(known, embed, scorer).match(rows["event"]))

        report("semantic, as shipped", answered(rows, SCORER))
        if options.fit:
            folds = (
                fold
                for seed in range(REPEATS)
                for fold in GroupKFold(FOLDS, shuffle=True, random_state=seed).split(rows, groups=rows["event"])
            )
            held_out = pl.concat(answered(rows[test], fit(rows[train], known, embed)) for train, test in folds)
            report(f"semantic, cross-validated by event, summed over {REPEATS} shuffles", held_out)
            # The rules and word lists were written with only the other half's labels in view.
            unseen = [hashlib.sha256(event.lower().encode()).digest()[0] % 2 == 1 for event in held_out["event"]]
            report("of which, events whose labels played no part in the word lists", held_out.filter(pl.Series(unseen)))
            print(f"fitted on all rows: {fit(rows, known, embed)}")


if __name__ == "__main__":
    main()
