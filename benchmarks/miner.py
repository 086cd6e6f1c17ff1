"""Trains the miner, and scores it.

    python -m benchmarks.miner train --documents data/ipcc-ar6 --news causal-news-corpus/
    python -m benchmarks.miner score --documents data/ipcc-ar6 --news causal-news-corpus/ --climatecause FILE.xlsx

Training replaces the package's weights. One in twelve of our labelled sentences is held out.
"""

import argparse
import ast
import json
import re
import time
from pathlib import Path

import polars as pl
import torch
from safetensors.torch import save_file

from knockon import labels
from knockon.adapters.hub.models import download
from knockon.adapters.lake.memo import text_keys
from knockon.adapters.readers.documents.sentences import read_sentences
from knockon.models.graphs.wording import meaning
from knockon.models.mining.miner import Miner
from knockon.models.mining.network import Base
from knockon.models.mining.statements import ENCODER, ENCODER_REVISION, LEAST_PROBABILITY, READY_WEIGHTS, plain
from knockon.models.mining.training import Example, Marked, train
from knockon.models.reader.weights import packed

EPOCHS, EPOCHS_WITH_NEWS = 8, (0, 3)


def own_examples(documents):
    texts = [plain(text) for path in documents.rglob("*.html") for text, _ in read_sentences(path).kept]
    by_key = dict(zip(text_keys(texts), texts, strict=True))
    rows = [json.loads(line) for line in labels.STATEMENTS.read_text().splitlines()]
    found = [row for row in rows if "text" in row or row["key"] in by_key]
    print(f"{len(found):,} of the {len(rows):,} labelled sentences are there")
    parts = {True: [], False: []}
    for row in found:
        example = Example(row.get("text") or by_key[row["key"]], [Marked(*marked) for marked in row["marked"]])
        parts[int(row["key"], 16) % 12 == 0].append(example)
    return parts[False], parts[True]


def news_examples(folder, part):
    """A relation with no signal has the first word between its ends for a cue, or else the later end's first."""
    table = pl.read_csv(next(folder.glob(f"{part}_subtask2_grouped.csv*")))
    for text, relations in table.select("text", "causal_text_w_pairs").rows():
        marked = []
        for tagged in ast.literal_eval(relations):
            spans = {
                tag[1]: (len(untagged(tagged[: tag.start()])), len(untagged(tagged[: tagged.index(f"</{tag[1]}>")])))
                for tag in re.finditer(r"<(ARG\d|SIG0)>", tagged)
            }
            first, second = sorted([spans["ARG0"], spans["ARG1"]])
            word = re.compile(r"\w+").search(text, min(first[1], second[0]))
            marked.append(Marked(spans.get("SIG0", word.span()), [spans["ARG0"]], [spans["ARG1"]], None, None))
        yield Example(text, marked)


def untagged(text):
    return re.sub(r"</?(ARG|SIG)\d>", "", text)


def fit(options, base):
    own, _ = own_examples(options.documents)
    news = [one for one in news_examples(options.news, "train") if one.marked]
    torch.manual_seed(0)
    network, started = base.untrained_network(), time.time()
    for loss in train(network, base, [own + news * (epoch in EPOCHS_WITH_NEWS) for epoch in range(EPOCHS)]):
        print(f"loss {loss:.4f} after {time.time() - started:.0f} s", flush=True)
        save_file(packed(network), READY_WEIGHTS)


def overlaps(one, other):
    """At least half of the shorter one's content words are in the other."""
    a, b = meaning(one).topic, meaning(other).topic
    return bool(a & b) and 2 * len(a & b) >= min(len(a), len(b))


def report(name, miner, gold, threshold=LEAST_PROBABILITY):
    """`gold` has each sentence's stated (cause, effect). A statement is right if both ends overlap those of one."""
    right = found = recalled = 0
    for wanted, mined in zip(gold.values(), miner.mine(list(gold)), strict=True):
        stated = [one for one in mined if one.status == "stated" and one.probability >= threshold]
        hits = [[overlaps(one.cause, c) and overlaps(one.effect, e) for c, e in wanted] for one in stated]
        right, found = right + sum(map(any, hits)), found + len(stated)
        recalled += sum(map(any, zip(*hits, strict=True)))
    total = sum(map(len, gold.values()))
    p, r = right / found, recalled / total
    print(f"{name}, {len(gold)} sentences: P {p:.3f} of {found}, R {r:.3f} of {total}, F1 {2 * p * r / (p + r):.3f}")


def pairs_of(examples):
    return {
        one.text: [
            (one.text[slice(*cause)], one.text[slice(*effect)])
            for marked in one.marked
            if marked.status in ("stated", None)
            for cause in marked.causes
            for effect in marked.effects
        ]
        for one in examples
    }


def score(options, miner):
    held_out = pairs_of(own_examples(options.documents)[1])
    for threshold in sorted({0.1, 0.2, 0.4, 0.6, LEAST_PROBABILITY}):
        report(f"our held-out labels from {threshold}", miner, held_out, threshold)
    news = pairs_of(news_examples(options.news, "dev"))
    causal = {text: pairs for text, pairs in news.items() if pairs}
    report("Causal News Corpus", miner, news)
    report("  its causal sentences", miner, causal)
    exact = found = 0
    for wanted, mined in zip(causal.values(), miner.mine(list(causal)), strict=True):
        stated = [one for one in mined if one.status == "stated" and one.probability >= LEAST_PROBABILITY]
        for role, ends in enumerate(([one.cause for one in stated], [one.effect for one in stated])):
            gold = [pair[role].strip(" ,;:.–-") for pair in wanted]
            exact += sum(min(ends.count(end), gold.count(end)) for end in set(ends))
            found += len(ends)
    total = 2 * sum(map(len, causal.values()))
    print(f"  their exact spans: P {exact / found:.3f}, R {exact / total:.3f}, F1 {2 * exact / (found + total):.3f}")
    if options.climatecause:
        table = pl.read_excel(options.climatecause).drop_nulls("ipccText")
        for name, rows in (("ClimateCause", table), ("  its explicit rows", explicit(table))):
            gold = {plain(text): [] for text in table["ipccText"]}
            for text, cause, effect in rows.select("ipccText", "Cause--NP", "Effect--NP").drop_nulls().rows():
                gold[plain(text)].append((cause, effect))
            report(name, miner, {text: sorted(set(pairs)) for text, pairs in gold.items()})


def explicit(table):
    return table.filter(pl.col("Explicit/implicit").str.to_lowercase().str.starts_with("e"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["train", "score"])
    parser.add_argument("--documents", type=Path, required=True, help="from `knockon fetch ipcc-ar6`")
    parser.add_argument("--news", type=Path, required=True, help="the folder of the Causal News Corpus's subtask 2")
    parser.add_argument("--climatecause", type=Path, help="from `knockon fetch ipcc`")
    options = parser.parse_args()
    encoder = download(ENCODER, ENCODER_REVISION)
    if options.what == "train":
        fit(options, Base(encoder))
    else:
        score(options, Miner.ready(encoder, torch.device("cpu")))


if __name__ == "__main__":
    main()
