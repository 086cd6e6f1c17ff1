"""Has an LLM label a sample of a corpus's tweets."""

import asyncio
import json
from pathlib import Path

import polars as pl

from ....adapters.lake.frames import read, write_table
from ....adapters.llm.calls import CallStore
from ....adapters.llm.connect import Access
from ....adapters.progress import report_warning
from ....data_contracts.tables.labels import LABEL_REQUESTS, LABELLERS
from ....models.tweets.annotation import Annotation
from ....models.tweets.labelling import labelling_request, read_annotation
from ....models.tweets.structured import Unusable
from ...asking import Answer, consulting
from .figure3 import MODEL_LABELLED_FILE, figure3_record
from .frames import EVENTS_FILE, LINKS_FILE, as_frames


def label_sample(model: Access, store: CallStore, sampled: Path, folder: Path) -> None:
    sample = read(sampled, "tweets")
    texts = dict(sample.select("tweet_id", "text").iter_rows())

    async def ask() -> list[Answer[Annotation | Unusable]]:
        async with consulting({model.identity.name: model}, store) as panel:
            answers = await panel.ask_once_each(
                list(texts.values()), labelling_request, lambda text, reply: read_annotation(reply, text)
            )
            unusable = [(answer, str(answer.result)) for answer in answers if isinstance(answer.result, Unusable)]
            panel.require_usable(unusable, len(answers) - len(unusable))
        return answers

    answers = dict(zip(texts, asyncio.run(ask()), strict=True))
    annotations = {i: answer.result for i, answer in answers.items() if isinstance(answer.result, Annotation)}
    requests = [(i, answer.call_id, None if i in annotations else str(answer.result)) for i, answer in answers.items()]
    if unusable := len(texts) - len(annotations):
        report_warning(
            f"{model.identity.name} gave no usable labels for {unusable:,} of {len(texts):,} tweets. "
            f"{LABEL_REQUESTS.name} says why."
        )

    requested = pl.DataFrame(requests, LABEL_REQUESTS.schema(without=("corpus",)), orient="row")
    write_table(requested, LABEL_REQUESTS, folder)
    summary = (model.identity.name, model.identity.revision, len(texts), len(annotations))
    schema = LABELLERS.schema(without=("corpus", "model", "file"))
    write_table(pl.DataFrame([summary], schema, orient="row"), LABELLERS, folder)
    for name, rows in zip((EVENTS_FILE, LINKS_FILE), as_frames(annotations, texts), strict=True):
        rows.write_parquet(folder / f"{name}.parquet")

    credit = {"labels": "model-labelled", "model_name": model.identity.name, "model_revision": model.identity.revision}
    with (folder / MODEL_LABELLED_FILE).open("w", encoding="utf-8") as file:
        for tweet in sample.iter_rows(named=True):
            if annotation := annotations.get(tweet["tweet_id"]):
                file.write(json.dumps(figure3_record(tweet, annotation) | credit, ensure_ascii=False) + "\n")
