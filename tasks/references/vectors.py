"""Sentence embeddings from the lake. The encoder is loaded only for a text that it has never read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ...adapters.hub.models import download
from ...adapters.lake.memo import Memo, text_keys

if TYPE_CHECKING:
    from ...models.matching.encoder import SentenceEncoder

_TEXTS_PER_FILE = 4000


@dataclass
class StoredVectors:
    name: str
    revision: str
    memo: Memo

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        inputs = pl.DataFrame([text_keys(texts), pl.Series("text", texts, pl.String)])
        self.memo.fill(inputs, self._encode, chunk_rows=_TEXTS_PER_FILE)
        stored = pl.concat(self.memo.chunks(inputs.select("key").with_row_index())).sort("index")
        vectors = stored["vector"].to_numpy().astype(np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _encode(self, chunk: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({"vector": self._encoder(chunk["text"].to_list()).astype(np.float16)})

    @cached_property
    def _encoder(self) -> "SentenceEncoder":
        from transformers.utils import logging

        from ...models.matching.encoder import SentenceEncoder

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        return SentenceEncoder(download(self.name, self.revision))
