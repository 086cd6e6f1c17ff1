"""Sentence embeddings: the mean of a text's token vectors, at length one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

# An event is a phrase. Words past this limit are still compared one by one.
MAX_TOKENS = 64
_TOKENS_PER_BATCH = 1024


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModel.from_pretrained(folder, dtype=torch.float32).eval()

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, width]. A batch holds texts of one length, so nothing is padded."""
        token_ids = self._tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"]
        lengths = np.array([len(ids) for ids in token_ids])
        vectors = np.empty((len(texts), self._model.config.hidden_size), np.float32)
        for length in np.unique(lengths):
            rows, size = np.flatnonzero(lengths == length), _TOKENS_PER_BATCH // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                hidden = self._model(input_ids=torch.tensor([token_ids[row] for row in batch])).last_hidden_state
                vectors[batch] = torch.nn.functional.normalize(hidden.mean(1)).numpy()
        return vectors
