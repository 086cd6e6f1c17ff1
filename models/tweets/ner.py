"""Where a text names places, by a token-classification model that reads only what could be a name."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ..addresses import ANY_ADDRESS
from ..classifiers.corpus import Span
from ..classifiers.encoder import TEXTS_PER_BLOCK, longest_first, padded_inputs
from ..classifiers.examples import blocks
from .lexicon import LEXICON, PLACE_PREPOSITIONS, STORM_WORDS

# The model sees this much around a word that could be a name.
_WORDS_BEFORE, _WORDS_AFTER = 3, 2
_REMEMBERED_WORDS = 100_000
# Longer passages are read in pieces.
_MAX_TOKENS = 256
_PLACE_LABELS = {"LOC", "LOCATION", "GPE", "FAC"}

_WORD = re.compile(
    rf"(?P<skip>{ANY_ADDRESS}|^RT\b|&\w+;)|(?P<tag>#)?(?P<word>(?:[A-Z]\.){{2,}}|\w[\w\u0300-\u036f]*|[.,:!?'’()/-])"
)

# A stretch of one text's words.
_Passage = list[re.Match[str]]


class PlaceFinder:
    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        """Raises ValueError for a model that cannot serve."""
        self._tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
        if not self._tokenizer.is_fast:
            raise ValueError("its tokenizer cannot tell which word each token belongs to.")
        self._model = AutoModelForTokenClassification.from_pretrained(folder, dtype=dtype).to(device).eval()
        self._device = device
        self._is_everyday = lru_cache(_REMEMBERED_WORDS)(self._has_own_token)
        labels = [label.upper() for _, label in sorted(self._model.config.id2label.items())]
        self._is_place = np.array([label.rpartition("-")[2] in _PLACE_LABELS for label in labels])
        self._begins = np.array([label.startswith(("B-", "S-", "U-")) for label in labels])
        if not self._is_place.any():
            raise ValueError(f"it has no label for places ({', '.join(sorted(_PLACE_LABELS))}).")

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Each text's spans, in order. They cover whole words, and depend on no other text."""
        spans: list[list[Span]] = [[] for _ in texts]
        for rows in blocks(range(len(texts)), TEXTS_PER_BLOCK):
            passages = [(row, passage) for row in rows for passage in self._worth_reading(texts[row])]
            for (row, passage), labels in zip(passages, self._label([p for _, p in passages]), strict=True):
                spans[row].extend(self._spans(passage, labels))
        return [sorted(found) for found in spans]

    def _worth_reading(self, text: str) -> Iterator[_Passage]:
        """The stretches of a text around the words that could be names."""
        words = [word for word in _WORD.finditer(text) if not word["skip"]]
        is_headline = sum(word["word"][0].isupper() for word in words) > sum(w["word"][0].islower() for w in words)
        start = end = 0
        for position in range(len(words)):
            if not self._could_be_name(words, position, is_headline):
                continue
            if position - _WORDS_BEFORE > end:
                if end:
                    yield words[start:end]
                start = max(0, position - _WORDS_BEFORE)
            end = position + 1 + _WORDS_AFTER
        if end:
            yield words[start:end]

    def _could_be_name(self, words: list[re.Match[str]], position: int, is_headline: bool) -> bool:
        word = words[position]["word"]
        previous = words[position - 1]["word"].lower() if position else "."
        if len(word) < 2 or not word[0].isupper() or word.lower() in LEXICON or previous in STORM_WORDS:
            return False
        if previous in PLACE_PREPOSITIONS:
            return True
        # The model reads hashtags badly, and a capital says nothing where any word would have one.
        is_telling = not (is_headline or word.isupper() or previous in (".", "!", "?", ":", "-"))
        return not words[position]["tag"] and (is_telling or not self._is_everyday(word.lower()))

    def _has_own_token(self, word: str) -> bool:
        """A vocabulary that keeps capitals apart has everyday words in lower case, and names not."""
        tokens = self._tokenizer.tokenize(word)
        return len(tokens) == 1 and tokens != self._tokenizer.tokenize(word.title())

    def _label(self, passages: list[_Passage]) -> list[dict[int, int]]:
        """For each passage, the label of each word, which is its first token's."""
        if not passages:
            return []
        tokens = self._tokenizer(
            [[word["word"] for word in passage] for passage in passages],
            is_split_into_words=True,
            truncation=True,
            return_overflowing_tokens=True,
            max_length=min(_MAX_TOKENS, self._tokenizer.model_max_length),
        )
        labels: list[dict[int, int]] = [{} for _ in passages]
        token_labels = self._token_labels(tokens["input_ids"])
        for piece, row in enumerate(tokens["overflow_to_sample_mapping"]):
            for position, label in zip(tokens.word_ids(piece), token_labels[piece], strict=False):
                if position is not None:
                    labels[row].setdefault(position, label)
        return labels

    @torch.inference_mode()
    def _token_labels(self, token_ids: list[list[int]]) -> dict[int, list[int]]:
        labels: dict[int, list[int]] = {}
        for batch in longest_first(token_ids, self._device):
            inputs = padded_inputs([token_ids[row] for row in batch], self._tokenizer.pad_token_id, self._device)
            labels.update(zip(batch, self._model(**inputs).logits.argmax(-1).tolist(), strict=True))
        return labels

    def _spans(self, passage: _Passage, labels: dict[int, int]) -> list[Span]:
        spans: list[Span] = []
        last = None
        for position, word in enumerate(passage):
            label = labels.get(position)
            if label is None or not self._is_place[label] or not word["word"][0].isalnum():
                continue
            # Words that a link, a handle or a hash sign parts are two names, whatever the model says.
            joined = last and word.string[last.end() : word.start("word")] in (" ", "-", ". ", "'", "’")
            if joined and not self._begins[label]:
                spans[-1] = (spans[-1][0], word.end())
            else:
                spans.append(word.span("word"))
            last = word
        return spans
