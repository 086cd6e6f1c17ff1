"""A corpus's embeddings, computed once for each distinct text and kept as memory-mappable arrays."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.lib.format import open_memmap

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.memo import Memo, text_keys
from ...models.classifiers.corpus import spread
from ..loaded import keeping_loaded, loaded
from ..posts.files import SPAN, Excerpt, gather, read_tweets

if TYPE_CHECKING:
    from ...models.classifiers.encoder import Encoder

# Large enough that sorting a chunk by length leaves little padding.
_TEXTS_PER_CHUNK = 2000


@dataclass(frozen=True)
class StoredEncoder:
    pretrained: Pretrained
    memo: Memo


@keeping_loaded()
def embed_corpus(encoder: StoredEncoder, excerpt: Excerpt[Path], folder: Path) -> None:
    """Writes the three arrays of `Embeddings`, for the tweets that have events."""
    from ...models.classifiers.encoder import encoder_width

    (wanted, event_rows), memo = _wanted(excerpt), encoder.memo
    memo.fill(wanted, partial(_embedded, encoder.pretrained), chunk_rows=_TEXTS_PER_CHUNK)
    with encoder.pretrained.files() as files:
        width = encoder_width(files)
    np.save(folder / "rows.npy", event_rows)
    shape = (int(wanted["triggers"].sum()), width)
    trigger_vectors = open_memmap(folder / "triggers.npy", "w+", np.float16, shape)
    text_vectors = open_memmap(folder / "texts.npy", "w+", np.float16, (len(wanted), width))
    for chunk in memo.chunks(wanted.select("key", "text_row", "first_trigger", "triggers")):
        _, rows = spread(*(chunk[name].to_numpy().astype(np.int64) for name in ("first_trigger", "triggers")))
        trigger_vectors[rows] = np.frombuffer(b"".join(chunk["trigger_vectors"]), np.float16).reshape(-1, width)
        texts = np.frombuffer(b"".join(chunk["text_vector"]), np.float16).reshape(-1, width)
        text_vectors[chunk["text_row"].to_numpy()] = texts
    trigger_vectors.flush()
    text_vectors.flush()


def _wanted(excerpt: Excerpt[Path]) -> tuple[pl.DataFrame, np.ndarray]:
    """Each distinct text with its triggers; and [events, 2], each event's row among the triggers and the texts."""
    spans = gather(excerpt.events, "events", "tweet_id", *SPAN).group_by("tweet_id", maintain_order=True)
    rows = spans.agg(spans=pl.concat_list(SPAN), triggers=pl.len().cast(pl.Int64)).join(
        read_tweets(excerpt), on="tweet_id", maintain_order="left"
    )
    rows = rows.with_columns(text_keys(map(json.dumps, rows.select("text", "spans").iter_rows())))
    texts = (
        rows.unique("key", keep="first", maintain_order=True)
        .with_row_index("text_row")
        .with_columns(first_trigger=pl.col("triggers").cum_sum() - pl.col("triggers"))
    )
    placed = rows.select("key").join(texts, on="key", maintain_order="left")
    owners, trigger_rows = spread(placed["first_trigger"].to_numpy(), placed["triggers"].to_numpy())
    return texts, np.column_stack([trigger_rows, placed["text_row"].to_numpy()[owners]]).astype(np.int64)


def _embedded(pretrained: Pretrained, rows: pl.DataFrame) -> pl.DataFrame:
    encoder = loaded(_encoder, pretrained)
    texts = np.empty((len(rows), encoder.width), np.float16)
    triggers = np.empty((int(rows["triggers"].sum()), encoder.width), np.float16)
    for encoded in encoder.encode(rows["text"].to_list(), rows["spans"].to_list()):
        texts[encoded.text_rows], triggers[encoded.trigger_rows] = encoded.text_vectors, encoded.trigger_vectors
    of_texts = np.split(triggers, rows["triggers"].cum_sum().to_numpy()[:-1])
    return pl.DataFrame(
        {"text_vector": [v.tobytes() for v in texts], "trigger_vectors": [v.tobytes() for v in of_texts]}
    )


def _encoder(pretrained: Pretrained) -> "Encoder":
    from ...models.classifiers.encoder import Encoder
    from ...models.hardware import best_device, fast_dtype

    with pretrained.files() as files:
        return Encoder(files, best_device(), fast_dtype(best_device()))
