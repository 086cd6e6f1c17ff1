"""The frozen encoder behind CaST's Equation 1: a vector for each trigger and a [CLS] vector for each text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerBase

from .corpus import Span
from .examples import blocks
from .tokens import MAX_TOKENS

TEXTS_PER_BLOCK = 8192
_TOKENS_PER_CPU_BATCH = 1024
_TOKENS_PER_GPU_BATCH = 16384


@dataclass(frozen=True)
class Encoded:
    """Some of the vectors that were asked for, and the rows where they belong."""

    text_rows: np.ndarray  # [texts]
    text_vectors: np.ndarray  # [texts, width]
    trigger_rows: np.ndarray  # [triggers], counting the spans of all texts in their order
    trigger_vectors: np.ndarray  # [triggers, width]


@dataclass(frozen=True)
class _Piece:
    text_row: int
    opens_text: bool
    token_ids: list[int]
    # Each trigger's row, and its tokens' positions in this piece.
    triggers: list[tuple[int, list[int]]]


def encoder_width(folder: Path | None) -> int:
    assert folder is not None
    return AutoConfig.from_pretrained(folder).hidden_size


def load_tokenizer(folder: Path) -> PreTrainedTokenizerBase:
    """Raises ValueError for a model that cannot serve as an encoder."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    if not tokenizer.is_fast:
        raise ValueError("its tokenizer cannot tell where in the text each token stands.")
    if tokenizer.cls_token_id is None:
        raise ValueError("it has no [CLS] token.")
    return tokenizer


def longest_first(token_ids: Sequence[list[int]], device: torch.device) -> Iterator[list[int]]:
    """The rows of `token_ids`, in batches of like length that suit the device."""
    budget = _TOKENS_PER_CPU_BATCH if device.type == "cpu" else _TOKENS_PER_GPU_BATCH
    order = sorted(range(len(token_ids)), key=lambda row: -len(token_ids[row]))
    done = 0
    while done < len(order):
        size = max(1, budget // len(token_ids[order[done]]))
        yield order[done : done + size]
        done += size


def padded_inputs(
    token_ids: Sequence[list[int] | np.ndarray], padding: Any, device: torch.device
) -> dict[str, torch.Tensor]:
    padded = pad_sequence([torch.as_tensor(ids) for ids in token_ids], batch_first=True, padding_value=padding or 0)
    mask = torch.arange(padded.shape[1]) < torch.tensor([len(ids) for ids in token_ids])[:, None]
    return {"input_ids": padded.to(device), "attention_mask": mask.to(device)}


class Encoder:
    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        self._tokenizer = load_tokenizer(folder)
        self._model = AutoModel.from_pretrained(folder, dtype=dtype).to(device).eval()
        self._device = device
        self.width: int = self._model.config.hidden_size

    def encode(self, texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> Iterator[Encoded]:
        """Yields every vector once, in batches of like length. A trigger is the mean of its tokens."""
        first_rows = np.cumsum([0, *map(len, spans)])
        for rows in blocks(range(len(texts)), TEXTS_PER_BLOCK):
            pieces = self._pieces(rows, texts, spans, first_rows)
            for batch in longest_first([piece.token_ids for piece in pieces], self._device):
                yield self._forward([pieces[i] for i in batch])

    def _pieces(
        self, rows: list[int], texts: Sequence[str], spans: Sequence[Sequence[Span]], first_rows: np.ndarray
    ) -> list[_Piece]:
        # Long texts are read in pieces, so that no trigger is cut off.
        tokens = self._tokenizer(
            [texts[row] for row in rows],
            truncation=True,
            max_length=min(MAX_TOKENS, self._tokenizer.model_max_length),
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        pieces: list[_Piece] = []
        openings: dict[int, _Piece] = {}
        placed: set[int] = set()
        for index, token_ids, offsets in zip(
            tokens["overflow_to_sample_mapping"], tokens["input_ids"], tokens["offset_mapping"], strict=True
        ):
            row = rows[index]
            piece = _Piece(row, row not in openings, token_ids, [])
            openings.setdefault(row, piece)
            for trigger_row, (start, end) in enumerate(spans[row], int(first_rows[row])):
                positions = [i for i, (left, right) in enumerate(offsets) if left < end and right > start]
                if positions and trigger_row not in placed:
                    piece.triggers.append((trigger_row, positions))
                    placed.add(trigger_row)
            if piece.opens_text or piece.triggers:
                pieces.append(piece)
        # A tokenizer may drop every character of a trigger; [CLS] is then all that is known of it.
        for row, piece in openings.items():
            lost = [r for r in range(first_rows[row], first_rows[row + 1]) if r not in placed]
            piece.triggers.extend((trigger_row, [0]) for trigger_row in lost)
        return pieces

    @torch.inference_mode()
    def _forward(self, pieces: list[_Piece]) -> Encoded:
        inputs = padded_inputs([piece.token_ids for piece in pieces], self._tokenizer.pad_token_id, self._device)
        hidden = self._model(**inputs).last_hidden_state

        triggers = [(i, row, positions) for i, piece in enumerate(pieces) for row, positions in piece.triggers]
        tokens = [i * hidden.shape[1] + position for i, _, positions in triggers for position in positions]
        starts = np.cumsum([0, *(len(positions) for _, _, positions in triggers)])[:-1]
        means = torch.nn.functional.embedding_bag(
            torch.as_tensor(tokens, dtype=torch.long, device=self._device),
            hidden.flatten(0, 1).float(),
            torch.as_tensor(starts, device=self._device),
        )
        openings = [i for i, piece in enumerate(pieces) if piece.opens_text]
        return Encoded(
            text_rows=np.array([pieces[i].text_row for i in openings], dtype=np.int64),
            text_vectors=hidden[openings, 0].float().cpu().numpy(),
            trigger_rows=np.array([row for _, row, _ in triggers], dtype=np.int64),
            trigger_vectors=means.cpu().numpy(),
        )
