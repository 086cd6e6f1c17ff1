"""The back end for a model that is named with neither a `url` nor `serve`."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property

import torch
from llguidance import LLTokenizer
from transformers.utils.logging import disable_progress_bar

from ....data_contracts.errors import KnockonError
from ....models.llm import Request
from ...hub.models import download
from ...progress import report_warning
from ..backend import Backend, CallFailed, CallRefused, Completion, ModelUnavailable
from ..bans import banned_ids
from .batcher import Batcher
from .chat import Chat
from .grammar import Grammar, index_vocabulary
from .network import Network
from .row import Row
from .sampling import Sampler

_USUAL_REPLY_TOKENS = 100
# transformers changes torch's defaults for the whole process while it loads a model.
_loading = threading.Lock()


class _Embedded:
    def __init__(self, name: str, chat: Chat, network: Network, batcher: Batcher) -> None:
        self._name = name
        self._chat = chat
        self._network = network
        self._batcher = batcher
        self._end_tokens = frozenset(token for token in (*network.end_tokens, chat.end_token) if token is not None)

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        return index_vocabulary(self._name, self._chat.tokenizer, self._network.vocabulary_size, self._end_tokens)

    def partial_replies(self) -> float:
        lengths = (row.reply_length for row in self._batcher.rows)
        return sum(length / (length + _USUAL_REPLY_TOKENS) for length in lengths)

    async def complete(self, request: Request) -> Completion:
        prompt = self._chat.prompt(request.messages)
        context = self._network.context
        if len(prompt) >= context:
            raise CallRefused(
                f"The prompt has {len(prompt):,} tokens, and {self._name} has room for {context:,} with its "
                "reply. Shorten the prompt or choose a model with a longer context."
            )
        if max(prompt) >= self._network.vocabulary_size:
            raise CallFailed(f"The tokenizer of {self._name} gave a token that the model does not have.")
        banned = [
            token
            for token in await banned_ids(request, self._chat.tokenize)
            if token < self._network.vocabulary_size and token not in self._end_tokens
        ]
        grammar = Grammar(self._vocabulary, request.json_schema) if request.json_schema else None
        row = Row(
            tokens=list(prompt),
            sampler=Sampler(request, banned, grammar),
            max_tokens=min(request.max_tokens, context - len(prompt)),
            end_tokens=self._end_tokens,
            stop=[stop for stop in (*request.stop, *self._chat.stop) if stop],
            decode=self._chat.text,
            opening="" if request.json_schema else self._chat.opening(prompt),  # a schema leaves no room to reason
        )
        self._batcher.submit(row)
        text, finish_reason = await asyncio.wrap_future(row.ending)
        return Completion(
            text=text,
            finish_reason=finish_reason,
            reasoning=None,
            prompt_tokens=len(prompt),
            completion_tokens=len(row.tokens) - len(prompt),
            served_model=self._name,
            bans_applied=True,
        )


@asynccontextmanager
async def open_embedded(name: str, revision: str) -> AsyncIterator[Backend]:
    """Loads a hub model or a local folder, and frees its memory on exit."""
    chat, network = await asyncio.to_thread(_load, name, revision)
    batcher = Batcher(network)
    try:
        yield _Embedded(name, chat, network, batcher)
    finally:
        await batcher.close()
        network.close()
        gc.collect()
        torch.cuda.empty_cache()


def _load(name: str, revision: str) -> tuple[Chat, Network]:
    disable_progress_bar()
    try:
        folder = download(name, revision)
        with _loading:
            network, chat = Network(folder), Chat(folder)
    except KnockonError as error:
        raise ModelUnavailable(str(error)) from error
    except NotImplementedError as error:
        raise ModelUnavailable(
            f'The model {name!r} cannot run embedded: {error}. Choose another, or give it serve = "vllm" '
            "or a server's url."
        ) from error
    except Exception as error:  # transformers has no error type of its own
        raise ModelUnavailable(
            f"The model {name!r} cannot be loaded ({type(error).__name__}: {error}). Check that its files "
            "are whole and that it fits in memory."
        ) from error
    if not chat.has_template:
        report_warning(f"The model {name!r} has no chat template. An instruction-tuned model will do better.")
    return chat, network
