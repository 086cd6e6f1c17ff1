"""DECI, or RichGCN (Phu and Nguyen 2021): graph convolutions over a mixture of a text's relations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.corpus import Corpus
from ..classifiers.examples import TextExample, blocks, like_length_batches, tweet_examples
from ..classifiers.model import Loss, PairModel
from ..classifiers.tokens import tokenize
from ..classifiers.tuning import TunableEncoder, pooled, span_members
from .mention_graph import RELATIONS, Nodes

_TEXTS_PER_BATCH = 16
_REGULARISER_WEIGHT = 0.1
_WEAKEST_EDGE = 0.1


@dataclass(frozen=True, eq=False)
class MentionGraph:
    tweet: TextExample
    vectors: torch.Tensor  # [nodes, width], in half precision
    relations: torch.Tensor  # [relations, nodes, nodes], in half precision

    @property
    def pairs(self) -> np.ndarray:
        return self.tweet.pairs


class Deci(PairModel[MentionGraph]):
    """A = Σ_r softmax_r(W·[text ‖ u ‖ v])·A_r, and H = ReLU(A·ReLU(A·X·W₁)·W₂). An MLP reads [u ‖ v ‖ |u − v|] in H."""

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        super().__init__(settings, encoder)
        assert encoder is not None
        self.encoder = TunableEncoder(encoder).requires_grad_(False)
        width, hidden = self.encoder.width, settings.hidden_size
        dropout = nn.Dropout(settings.dropout)
        # A few of an encoder's dimensions dwarf the rest.
        self.first = nn.Sequential(
            nn.BatchNorm1d(width, momentum=None, affine=False), dropout, nn.Linear(width, hidden)
        )
        self.second = nn.Linear(hidden, hidden)
        self.mix = nn.Linear(3 * hidden, len(RELATIONS))
        self.classify = nn.Sequential(nn.Linear(3 * hidden, hidden), nn.ReLU(), dropout, nn.Linear(hidden, 1))

    def examples(self, corpus: Corpus, among: np.ndarray) -> Iterator[MentionGraph]:
        """The encoder runs here, so once for each tweet however many epochs follow."""
        for tweets in blocks(tweet_examples(corpus, among)):
            nodes = [Nodes.of(tweet.text, tweet.spans) for tweet in tweets]
            tokens = tokenize(self.encoder.tokenizer, [n.text for n in nodes], [n.spans for n in nodes])
            read = zip(tweets, nodes, tokens, strict=True)
            for batch in like_length_batches(read, lambda each: len(each[2].ids), _TEXTS_PER_BATCH):
                texts = [text for _, _, text in batch]
                means = pooled(span_members(texts, self.device), self.encoder.eval()([t.ids for t in texts])).cpu()
                for (tweet, its_nodes, text), padded in zip(batch, means, strict=True):
                    vectors = padded[: len(text.members)]
                    yield MentionGraph(tweet, vectors.half(), its_nodes.relations(vectors).half())

    def size_of(self, example: MentionGraph) -> int:
        return len(example.vectors)

    def forward(self, batch: Sequence[MentionGraph]) -> torch.Tensor:
        nodes, edges, events = self._graphs(batch)
        return self._logits(events @ self._convolve(nodes, edges))

    def losses(self, batch: Sequence[MentionGraph], is_causal: torch.Tensor, loss: Loss) -> torch.Tensor:
        """The regulariser asks that a graph say the same without its weak edges."""
        nodes, edges, events = self._graphs(batch)
        states = self._convolve(nodes, edges)
        with torch.no_grad():
            pruned = self._convolve(nodes, edges * (edges >= _WEAKEST_EDGE))
        # A padded node has no edge, so its state is zero and never above a real one.
        drift = (states.amax(dim=1) - pruned.amax(dim=1)).square().mean(dim=1)
        return loss(self._logits(events @ states), is_causal) + _REGULARISER_WEIGHT * drift

    def _graphs(self, batch: Sequence[MentionGraph]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Each pair's own graph, padded: X·W₁ [pairs, nodes, hidden], A [pairs, nodes, nodes], and
        [pairs, 2, nodes] with 1 at the cause and at the effect."""
        sizes = [len(graph.vectors) for graph in batch]
        most = max(sizes)
        projected = self.first(torch.cat([graph.vectors for graph in batch]).to(self.device).float()).split(sizes)
        relations = torch.stack([functional.pad(g.relations, (0, most - len(g.vectors)) * 2) for g in batch])

        owners = np.repeat(np.arange(len(batch)), [graph.tweet.local_pairs.shape[1] for graph in batch])
        asked = np.column_stack([np.hstack([graph.tweet.local_pairs for graph in batch]).T, np.take(sizes, owners) - 1])
        chosen = functional.one_hot(torch.from_numpy(asked), most).to(self.device).float()
        tweets = torch.from_numpy(owners).to(self.device)
        # Unlike indexing with brackets, index_select has a repeatable gradient on several CPU threads.
        nodes = pad_sequence(list(projected), batch_first=True).index_select(0, tweets)
        weights = self.mix((chosen @ nodes).flatten(1)).softmax(dim=1)
        edges = torch.einsum("pr,prij->pij", weights, relations.to(self.device).float()[tweets])
        return nodes, edges, chosen[:, :2]

    def _convolve(self, nodes: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        return (edges @ self.second((edges @ nodes).relu())).relu()

    def _logits(self, events: torch.Tensor) -> torch.Tensor:
        cause, effect = events.unbind(1)
        return self.classify(torch.cat([cause, effect, (cause - effect).abs()], dim=1)).squeeze(1)
