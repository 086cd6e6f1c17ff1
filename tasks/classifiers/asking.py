"""An LLM as a classifier: it links a post's given events, or finds them too."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import polars as pl

from ...adapters.lake.frames import write_table
from ...adapters.llm.calls import CallStore
from ...adapters.llm.connect import Access
from ...adapters.progress import report_warning
from ...data_contracts.experiment.classifiers import Settings
from ...data_contracts.tables.classifiers import CLASSIFIER_REQUESTS
from ...models.classifiers.corpus import are_links, candidates
from ...models.classifiers.examples import TextExample, tweet_examples
from ...models.classifiers.saved import SEEN_FILE, SavedClassifier
from ...models.llm import Reply, Request
from ...models.tweets.labelling import labelling_request, read_annotation
from ...models.tweets.linking import linking_request, read_links
from ...models.tweets.structured import Unusable
from ..asking import Answer, consulting
from ..posts.files import StoredCorpus
from ..posts.periods import F
from .training import record_training

Subject = TypeVar("Subject")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Asker(Generic[F]):
    # The folder that describes it, as a trained model's does.
    trained: F
    model: Access
    store: CallStore


def describe_llm(fold: int | None, folder: Path) -> None:
    counts = dict.fromkeys(("seed", "training_pairs", "training_links", "epochs", "best_epoch"), 0)
    saved = SavedClassifier.model_validate(
        {"settings": Settings(model="llm"), "encoder_revision": None, "calibration": (1, 0), "threshold": 0.5}
        | {"training_corpora": [], "device": "none", **counts}
    )
    np.savez(folder / SEEN_FILE, trained=np.empty(0, np.uint64), tested=np.empty(0, np.uint64))
    record_training(saved, fold, (), folder)


def link_events(asker: Asker[Path], stored: StoredCorpus, wanted: np.ndarray, folder: Path) -> tuple[np.ndarray, ...]:
    """The wanted tweets' candidates, and a probability of 0 or 1 for each."""
    ids = stored.tweets["tweet_id"].to_list()
    tweets: dict[str, TextExample] = {ids[one.tweet]: one for one in tweet_examples(stored.corpus, wanted)}
    answers = _ask(
        asker,
        tweets,
        lambda tweet: linking_request(tweet.text, tweet.spans),
        lambda tweet, reply: read_links(reply, len(tweet.events)),
        folder,
    )
    links = [tweets[tweet_id].events[list(link)] for tweet_id, found in answers.items() for link in found]
    pairs = candidates(stored.corpus, wanted)
    return pairs, are_links(pairs, np.array(links, np.int64).reshape(-1, 2).T).astype(np.float64)


def find_in_raw_text(asker: Asker[Path], tweets: pl.DataFrame, folder: Path) -> dict[str, pl.DataFrame]:
    """Triggers and links by their spans, with the labeller's prompt."""
    texts = dict(tweets.select("tweet_id", "text").iter_rows())
    found = _ask(asker, texts, labelling_request, lambda text, reply: read_annotation(reply, text), folder)
    spelled = "{0[0]} {0[1]}".format
    triggers = [(i, spelled(span)) for i, one in found.items() for span in one.events]
    links = [(i, *map(spelled, link)) for i, one in found.items() for link in one.links]
    return {
        "triggers": pl.DataFrame(triggers, dict.fromkeys(("tweet_id", "span"), pl.String), orient="row"),
        "links": pl.DataFrame(links, dict.fromkeys(("tweet_id", "span", "span_of_effect"), pl.String), orient="row"),
    }


def _ask(
    asker: Asker[Path],
    subjects: Mapping[str, Subject],
    request_for: Callable[[Subject], Request],
    read: Callable[[Subject, Reply], Result],
    folder: Path,
) -> dict[str, Result]:
    """By tweet. One whose reply is unusable is left out, so that it counts as having no link."""
    name = asker.model.identity.name

    async def ask() -> list[Answer[Result | Unusable]]:
        async with consulting({name: asker.model}, asker.store) as panel:
            answers = await panel.ask_once_each(list(subjects.values()), request_for, read)
            unusable = [(answer, str(answer.result)) for answer in answers if isinstance(answer.result, Unusable)]
            panel.require_usable(unusable, len(answers) - len(unusable))
        return answers

    answers = dict(zip(subjects, asyncio.run(ask()), strict=True))
    usable = {i: a.result for i, a in answers.items() if a.result is not None and not isinstance(a.result, Unusable)}
    if unusable := len(answers) - len(usable):
        report_warning(
            f"{name} gave no usable answer for {unusable:,} of {len(answers):,} tweets, which count as having no "
            f"link. {CLASSIFIER_REQUESTS.name} says why."
        )
    rows = [(i, answer.call_id, None if i in usable else str(answer.result)) for i, answer in answers.items()]
    schema = CLASSIFIER_REQUESTS.schema(without=("classifier_id", "classifier", "corpus", "task"))
    write_table(pl.DataFrame(rows, schema, orient="row"), CLASSIFIER_REQUESTS, folder)
    return usable
