"""How often the two trigger words were cause and effect in training, whatever the rest of the tweet says."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch

from ..classifiers.corpus import Corpus, Labelled
from ..classifiers.examples import TextExample
from ..classifiers.model import TextModel

# A broader rate weighs as much as this many pairs in a narrower one.
_SMOOTHING = 2.0


class WordPrior(TextModel):
    """The rate of the two words together backs off to those of the cause and the effect, and they to the base rate."""

    fitted = ("keys", "counts")
    keys: torch.Tensor  # [keys], sorted
    counts: torch.Tensor  # [keys, 2]: the pairs with that key, and the links among them

    def prepare(self, corpora: Sequence[Labelled]) -> None:
        splits = [(labelled.corpus, *labelled.training_pairs()) for labelled in corpora]
        keys = np.vstack([_keys(corpus, pairs) for corpus, pairs, _ in splits])
        is_causal = np.concatenate([labels for _, _, labels in splits]).repeat(keys.shape[1])
        distinct, rows = np.unique(keys.ravel(), return_inverse=True)
        self.keys = torch.from_numpy(distinct)
        self.counts = torch.from_numpy(np.column_stack([np.bincount(rows), np.bincount(rows, is_causal)])).float()

    def forward(self, batch: Sequence[TextExample]) -> torch.Tensor:
        keys = torch.from_numpy(np.vstack([_keys(example.corpus, example.pairs) for example in batch])).to(self.device)
        rows = torch.searchsorted(self.keys, keys).clamp_max(len(self.keys) - 1)
        overall, cause, effect, both = (self.counts[rows] * (self.keys[rows] == keys).unsqueeze(2)).unbind(1)
        base = _log_odds(overall, torch.zeros(len(keys), device=self.device))
        return _log_odds(both, _log_odds(cause, base) + _log_odds(effect, base) - base)


def _log_odds(counts: torch.Tensor, prior: torch.Tensor) -> torch.Tensor:
    pairs, links = counts.unbind(1)
    return (links + _SMOOTHING * prior.sigmoid()).log() - (pairs - links + _SMOOTHING * (-prior).sigmoid()).log()


def _keys(corpus: Corpus, pairs: np.ndarray) -> np.ndarray:
    """[pairs, 4]: hashes that stand for any pair, for this cause, for this effect, and for the two together."""
    words = {event: " ".join(corpus.trigger(event).casefold().lstrip("#").split()) for event in np.unique(pairs)}
    digests = b"".join(
        hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()
        for cause, effect in pairs.T
        for key in ("", f"cause\n{words[cause]}", f"effect\n{words[effect]}", f"both\n{words[cause]}\n{words[effect]}")
    )
    return np.frombuffer(digests, dtype="<i8").reshape(-1, 4)
