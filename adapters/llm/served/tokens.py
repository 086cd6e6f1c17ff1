"""A served model's token ids: from a named tokenizer, the server itself, or tiktoken."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pydantic import NonNegativeInt

from ....data_contracts.experiment.models import ModelSpec
from ..backend import CallFailed, ModelUnavailable
from ..bans import Tokenize
from ..responses import Response
from .sender import Refused, Sender

_WORD = re.compile(r"\s*\S+|\s+")
_PARALLEL_LOOKUPS = 16
_MOST_REMEMBERED = 200_000


class NoTokenizer(Exception):
    """Says why, as a clause."""


class _Tokens(Response):
    tokens: list[NonNegativeInt]


async def find_tokenizer(spec: ModelSpec, sender: Sender) -> Tokenize:
    if spec.tokenizer:
        try:
            return _in_process(await asyncio.to_thread(_load, spec.tokenizer))
        except Exception as error:  # the tokenizers library raises nothing narrower
            raise ModelUnavailable(
                f"The tokenizer {spec.tokenizer!r} cannot be loaded ({error}). Name a Hugging Face model or "
                "a folder that has a tokenizer.json, or a tiktoken encoding."
            ) from error
    # vLLM's form first: llama.cpp answers it with an empty list, and wants `content`.
    for form in ({"model": spec.name, "add_special_tokens": False}, {"add_special": False}):
        tokenize = _word_by_word(sender, form, "prompt" if "model" in form else "content")
        try:
            if await tokenize("rain"):
                return tokenize
        except Refused:
            continue
        except CallFailed as error:
            raise NoTokenizer(f"its server's /tokenize does not work ({error})") from error
    return _in_process(await asyncio.to_thread(_load_for_model, str(spec.name)))


def _word_by_word(sender: Sender, form: Mapping[str, object], text_field: str) -> Tokenize:
    """Asks the server. Tokens do not span words, and events are mostly new while their words are not."""
    url, lookups = f"{sender.client.base_url.removesuffix('/v1')}/tokenize", asyncio.Semaphore(_PARALLEL_LOOKUPS)

    @_remembering
    async def look_up(word: str) -> Sequence[int]:
        async with lookups:
            answer, _ = await sender.post(url, {**form, text_field: word}, _Tokens, generates=False)
        return answer.tokens

    @_remembering
    async def tokenize(text: str) -> Sequence[int]:
        return [token for word in _WORD.findall(text) for token in await look_up(word)]

    return tokenize


def _in_process(encode: Callable[[str], Sequence[int]]) -> Tokenize:
    async def tokenize(text: str) -> Sequence[int]:
        return encode(text)

    return _remembering(tokenize)


def _remembering(tokenize: Tokenize) -> Tokenize:
    """Gives a known text's ids as a finished future: gathering a request's coroutines would cost 30 tasks."""
    known: dict[str, asyncio.Future[Sequence[int]]] = {}
    pending: dict[str, asyncio.Lock] = {}

    async def learn(text: str) -> Sequence[int]:
        async with pending.setdefault(text, asyncio.Lock()):
            if text not in known:
                tokens = await tokenize(text)
                if len(known) >= _MOST_REMEMBERED:
                    known.clear()
                known[text] = asyncio.get_running_loop().create_future()
                known[text].set_result(tokens)
            pending.pop(text, None)
            return known[text].result()

    return lambda text: known.get(text) or learn(text)


def _load_for_model(name: str) -> Callable[[str], Sequence[int]]:
    import tiktoken

    try:
        return _load(tiktoken.encoding_name_for_model(name))
    except KeyError:
        raise NoTokenizer("its server has no /tokenize, and no `tokenizer` is named") from None
    except (OSError, ValueError) as error:
        raise NoTokenizer(f"tiktoken cannot fetch its vocabulary ({type(error).__name__})") from error


def _load(name: str) -> Callable[[str], Sequence[int]]:
    import tiktoken
    from tokenizers import Tokenizer

    if name in tiktoken.list_encoding_names():
        return tiktoken.get_encoding(name).encode_ordinary
    if Path(name).is_absolute():
        tokenizer = Tokenizer.from_file(str(Path(name) / "tokenizer.json"))
    else:
        tokenizer = Tokenizer.from_pretrained(name)
    tokenizer.no_padding()
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids
