"""Sets a mined reference's verdicts against shuffled and reversed links, and fits the weights behind them.

    python -m benchmarks.mined_verdicts WORKSPACE [--sample 200] [--fit]

The workspace has one experiment, with one mined reference. The weights are fitted to links whose hash is a multiple
of three, and the sample is drawn from the others.
"""

import argparse
import random
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from knockon.adapters.lake.memo import text_keys
from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.llm.identities import Identities
from knockon.models.mining.judging import judge
from knockon.models.mining.retrieval import Index, Row
from knockon.models.mining.statements import plain
from knockon.tasks.references.matchers import ENCODER, stored_vectors
from knockon.tasks.references.vectors import StoredVectors

# Model-labelled: the hashes of a link and a statement, and whether the statement's sentence bears the link out.
LABELS = Path(__file__).with_name("borne_out.txt")


def key_of(*texts):
    return text_keys(["\n".join(texts).lower()])[0][:12]


def is_for_fitting(link):
    return int(key_of(*link), 16) % 3 == 0


def fit_weights(links, rows, embed):
    labels = dict(map(str.split, LABELS.read_text().splitlines()))
    links = [link for link in links if is_for_fitting(link)]
    index = Index(rows, {event for link in links for event in link}, embed)
    found = {
        key: (one.features, int(labels[key]), link[0].lower())
        for link, near in index.candidates(links)
        for one in near
        if one.agrees and (key := key_of(*link, *one.row[:2])) in labels
    }
    values, truth, groups = map(np.array, zip(*found.values(), strict=True))
    model = LogisticRegression(C=3, max_iter=1000)
    held_out = cross_val_predict(model, values, truth, groups=groups, cv=GroupKFold(5), method="predict_proba")[:, 1]
    print(f"{len(truth)} labels, {truth.mean():.0%} true")
    for least in (0.7, 0.75, 0.8, 0.85, 0.9):
        print(f"from {least}: precision {truth[held_out >= least].mean():.3f} of {(held_out >= least).sum()}")
    model.fit(values, truth)
    print(f"WEIGHTS = {tuple(model.coef_[0].round(2).tolist())}\nINTERCEPT = {model.intercept_[0]:.2f}")


def compare_models(links, verdicts):
    """Each model's share of supported links and its accuracy, with 95% intervals from resampling the pairs."""
    pairs = {pair: number for number, pair in enumerate(sorted({link[1] for link in links}))}
    counts = defaultdict(lambda: np.zeros((len(pairs), 3)))
    for model, pair, cause, effect, mentions in links:
        is_valid = verdicts[cause, effect].is_valid
        counts[model][pairs[pair]] += mentions * np.array([is_valid is True, is_valid is not None, True])
    draws = np.random.default_rng(0).multinomial(len(pairs), [1 / len(pairs)] * len(pairs), 2000)
    for model, own in sorted(counts.items()):
        valid, *wholes = (np.vstack([np.ones(len(pairs)), draws]) @ own).T
        shares = [(share[0], *np.quantile(share[1:], [0.025, 0.975])) for share in (valid / whole for whole in wholes)]
        print(model, "accuracy {:.3f} [{:.3f}, {:.3f}], supported {:.3f} [{:.3f}, {:.3f}]".format(*chain(*shares)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="print N random distinct verdicts")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    workspace = Workspace.at(options.home)
    with duckdb.connect(workspace.database, read_only=True) as database:
        mentions = database.sql("SELECT cause, effect, sum(mentions) FROM link_verdicts GROUP BY ALL ORDER BY ALL")
        stated = Counter({(cause, effect): count for cause, effect, count in mentions.fetchall()})
        by_pair = database.sql(
            "SELECT model, dataset || pair_id, cause, effect, mentions FROM link_verdicts"
        ).fetchall()
        columns = "cause, effect, correlation, probability, statement"
        statements = database.sql(f"SELECT {columns} FROM reference_statements ORDER BY probability").fetchall()
    rows, sentences = [Row(*row[:4]) for row in statements], {row[:2]: row[4] for row in statements}
    revision = Identities(workspace).revision_of(ENCODER)
    embed = StoredVectors(ENCODER, revision, stored_vectors(workspace.lake, revision))
    if options.fit:
        return fit_weights(stated, rows, embed)

    causes, effects = zip(*stated.elements(), strict=True)
    trials = {
        "as stated": stated,
        "effects shuffled": Counter(zip(causes, random.Random(0).sample(effects, len(effects)), strict=True)),
        "reversed": Counter(zip(effects, causes, strict=True)),
    }
    _, verdicts = judge(sorted({link for links in trials.values() for link in links}), rows, embed, 1)
    for name, links in trials.items():
        counts = Counter(verdicts[link].verdict for link in links.elements())
        valid = counts["supported"] + counts["feedback"]
        print(f"{name}: {valid / links.total():.2%} of {links.total():,} supported; {dict(counts)}")
    compare_models(by_pair, verdicts)
    decided = {key_of(*link): link for link in stated if verdicts[link].is_valid is not None}
    print(f"{len(decided):,} distinct links have a verdict")
    unseen = [link for link in decided.values() if not is_for_fitting(link)]
    for number, link in enumerate(random.Random(0).sample(unseen, options.sample), 1):
        sentence = plain(sentences[verdicts[link].evidence[0].events])
        print(f"{number}. {' → '.join(link)} | {verdicts[link].verdict} | {sentence}")
    return None


if __name__ == "__main__":
    main()
