"""Counts each matcher's verdicts in a workspace, and sets them against reversed and shuffled links."""

import argparse
import random
from collections import Counter
from pathlib import Path

import duckdb

from knockon.api import verify

SHUFFLES = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a workspace with one experiment, run with both matchers")
    parser.add_argument("reference", type=Path, help="that experiment's reference")
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="print N random semantic verdicts")
    options = parser.parse_args()
    query = "SELECT cause, effect, mentions FROM link_verdicts WHERE matcher = 'semantic' ORDER BY ALL"
    with duckdb.connect(options.home / "knockon.duckdb", read_only=True) as connection:
        links = [(c, e) for c, e, mentions in connection.execute(query).fetchall() for _ in range(mentions)]

    def judged(links, matcher):
        found = {(f.cause, f.effect): f for f in verify(links, options.reference, matcher=matcher, home=options.home)}
        return [found[link] for link in links]

    for matcher in ("fuzzy", "semantic"):
        stated = judged(links, matcher)
        decided = [finding for finding in stated if finding.is_valid is not None]
        print(f"\n{matcher}: {len({(f.cause.lower(), f.effect.lower()) for f in decided}):,} distinct links decided")
        print(f"  {Counter(finding.reason or finding.verdict for finding in stated).most_common()}")
        print(f"  as stated: {rates(stated)}")
        print(f"  effects shuffled: {rates(judged(shuffled(links), matcher))}")
        matched = [finding for finding in stated if finding.reason != "unmatched"]
        print(f"  matched links: {rates(matched)}")
        among_matched = shuffled([(finding.cause, finding.effect) for finding in matched])
        print(f"  effects shuffled among those: {rates(judged(among_matched, matcher))}")
        turned = judged([(f.effect, f.cause) for f in stated if f.verdict in ("supported", "valid")], matcher)
        print(f"  supported links, reversed: {dict(Counter(finding.verdict for finding in turned))}")
        if matcher == "semantic":
            print_sample(list(dict.fromkeys(decided)), options.sample)


def shuffled(links):
    causes, effects = zip(*links, strict=True)
    draws = (random.Random(seed).sample(effects, len(effects)) for seed in range(SHUFFLES))
    return [link for draw in draws for link in zip(causes, draw, strict=True)]


def rates(findings):
    valid, invalid = (sum(finding.is_valid is value for finding in findings) for value in (True, False))
    return (
        f"{valid:,} valid and {invalid:,} invalid of {len(findings):,}: "
        f"support {valid / len(findings):.2%}, accuracy {valid / max(1, valid + invalid):.3f}"
    )


def print_sample(findings, size):
    for finding in random.Random(0).sample(findings, size):
        path = finding.paths[0]
        events = [path.steps[0][0].reference_cause, *(step[0].reference_effect for step in path.steps)]
        print(f"{finding.cause} → {finding.effect} | {finding.verdict} | {' → '.join(events)}")


if __name__ == "__main__":
    main()
