"""How far an LLM's labels agree with a labelled corpus, and what it makes of that corpus's commonest links."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.adapters.llm.calls import CallStore
from knockon.adapters.llm.connect import Access
from knockon.adapters.llm.identity import identify
from knockon.data_contracts.experiment.experiment import BudgetSpec
from knockon.data_contracts.experiment.models import ModelSpec
from knockon.flows.environment import set_library_defaults
from knockon.tasks.graphs.restating import restate_cascades
from knockon.tasks.posts.labels.frames import EVENTS_FILE, LINKS_FILE, as_annotations
from knockon.tasks.posts.labels.labeller import label_sample
from knockon.tasks.posts.labels.sampling import write_sample
from knockon.tasks.run_context import RunContext, within
from tests.fakes.posts import read_corpus


def annotations(folder, tweet_ids):
    return as_annotations(tweet_ids, read(folder, EVENTS_FILE), read(folder, LINKS_FILE))


def print_agreement(known, asked):
    """By exact spans. A tweet whose reply was unusable counts as one in which nothing was found."""
    requests = read(asked, "label_requests")
    print(f"{requests['problem'].null_count()} usable replies of {len(requests)}")
    for problem in requests["problem"].drop_nulls():
        print(f"  {problem}")
    both = [annotations(folder, requests["tweet_id"]) for folder in (known, asked)]
    for part in ("events", "links"):
        right, given = ({(i, item) for i, one in labels.items() for item in getattr(one, part)} for labels in both)
        shared = len(right & given)
        print(
            f"{part}: {len(right)} in the corpus, {len(given)} from the model, {shared} in both; "
            f"precision {shared / max(len(given), 1):.2f}, recall {shared / max(len(right), 1):.2f}, "
            f"F1 {2 * shared / max(len(right) + len(given), 1):.2f}"
        )


def commonest_links(known):
    """In the shape of a corpus's strongest cascades, so that no classifier has to be trained."""
    links = read(known, LINKS_FILE).join(read(known, "tweets", "tweet_id", "text"), on="tweet_id").sort("tweet_id")
    for end in ("cause", "effect"):
        words = read(known, EVENTS_FILE).select("tweet_id", "label_id", pl.col("trigger").str.to_lowercase().alias(end))
        links = links.join(
            words, left_on=["tweet_id", f"{end}_label_id"], right_on=["tweet_id", "label_id"], maintain_order="left"
        )
    counted = links.group_by("cause", "effect").agg(tweets=pl.len(), examples=pl.col("text").head(3))
    return counted.sort("tweets", "cause", "effect", descending=[True, False, False])


def print_pairs(bridged):
    ties = read(bridged, "cascade_pairs").join(read(bridged, "pairs"), on="pair_id", how="left").sort("rank")
    for tie in ties.iter_rows(named=True):
        made = f"{tie['cause']} → {tie['effect']}" if tie["pair_id"] else ""
        print(f"{tie['cascade_cause']} → {tie['cascade_effect']}: {made} {tie['problem'] or ''}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="a labelled corpus")
    parser.add_argument("calls", type=Path, help="a folder for the replies, which a second run reuses")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--url", help="of a server; without it, the model is embedded")
    parser.add_argument("--tweets", type=int, default=40)
    parser.add_argument("--pairs", type=int, default=5)
    options = parser.parse_args()
    set_library_defaults()
    spec = ModelSpec(name=options.model, **({"url": options.url} if options.url else {}))
    model, store = Access(spec, identify(spec, None)), CallStore(options.calls)

    with TemporaryDirectory() as scratch, within(RunContext("benchmark", BudgetSpec())):
        stripped, sampled, asked, bridged = folders = [Path(scratch) / name for name in "abcd"]
        for folder in folders:
            folder.mkdir()
        known = read_corpus(Lake(Path(scratch) / "lake"), options.labelled).labelled.folder
        read(known, "tweets").with_columns(labelled=False).write_parquet(stripped / "tweets.parquet")
        write_sample(options.tweets, [stripped], sampled)
        wall, cpu = time.perf_counter(), time.process_time()
        label_sample(model, store, sampled, asked)
        print(f"{model.identity.name} at {model.identity.revision}")
        print(f"{time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU")
        print_agreement(known, asked)
        if options.pairs:
            commonest_links(known).write_parquet(stripped / "strongest_cascades.parquet")
            restate_cascades(model, store, options.pairs, stripped, bridged)
            print_pairs(bridged)


if __name__ == "__main__":
    main()
