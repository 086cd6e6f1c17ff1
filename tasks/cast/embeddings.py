"""A corpus's embeddings, computed once for each distinct text and kept as memory-mappable arrays."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.lib.format import open_memmap
from transformers.utils import logging

from ...data_contracts.errors import InputError
from ...models.cast.encoder import Encoder
from ...models.hardware import best_device, fast_dtype
from ..hub import download
from ..progress import report_progress
from ..storage.frames import read

_SPAN = ("span_start", "span_end")


def embed_corpus(encoder_name: str, revision: str, ingested: Path, found: Path, folder: Path) -> None:
    """Writes the three arrays of `Embeddings`, for the tweets that have events."""
    tweets = read(ingested, "tweets", "tweet_id", "text")
    events = (
        read(found, "events", "tweet_id", *_SPAN)
        .join(tweets, on="tweet_id", maintain_order="left")
        .with_columns(text_row=pl.col("text").rank("dense") - 1)
        .with_columns(trigger_row=pl.struct("text_row", *_SPAN).rank("dense") - 1)
    )
    np.save(folder / "rows.npy", events.select("trigger_row", "text_row").to_numpy().astype(np.int64))
    triggers = events.unique("trigger_row").sort("trigger_row")
    texts = triggers.group_by("text", maintain_order=True).agg(spans=pl.concat_list(_SPAN))

    encoder = _load_encoder(encoder_name, revision)
    trigger_vectors = open_memmap(folder / "triggers.npy", "w+", np.float16, (len(triggers), encoder.width))
    text_vectors = open_memmap(folder / "texts.npy", "w+", np.float16, (len(texts), encoder.width))
    done = 0
    for encoded in encoder.encode(texts["text"].to_list(), texts["spans"].to_list()):
        trigger_vectors[encoded.trigger_rows] = encoded.trigger_vectors
        text_vectors[encoded.text_rows] = encoded.text_vectors
        done += len(encoded.text_rows)
        report_progress(done, len(texts))
    trigger_vectors.flush()
    text_vectors.flush()


def _load_encoder(name: str, revision: str) -> Encoder:
    files, device = download(name, revision), best_device()
    # Every masked language model would be reported for the heads that are not needed here.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return Encoder(files, device, fast_dtype(device))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The encoder {name!r} cannot be used: {str(error).splitlines()[0]} "
            "Name a model of the BERT family, such as FacebookAI/roberta-base."
        ) from error
