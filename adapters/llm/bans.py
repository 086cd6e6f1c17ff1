"""Turns a request's banned texts into one model's token ids."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence

from ...models.llm import Request

Tokenize = Callable[[str], Awaitable[Sequence[int]]]


async def banned_ids(request: Request, tokenize: Tokenize, limit: int | None = None) -> list[int]:
    """The ids that the reply must not use, those of earlier bans first, at most `limit` of them.

    `tokenize` must add no special tokens of its own.
    """
    if not request.banned:
        return []
    # A banned stop string could never end the reply.
    spared = set(await _ids((*request.spared, *request.stop), tokenize))
    banned = await _ids((part for text in request.banned for part in _plain_parts(text)), tokenize)
    return [token for token in dict.fromkeys(banned) if token not in spared][:limit]


def _plain_parts(text: str) -> list[str]:
    """Cuts a text at its brackets.

    Tokenizers read "</s>", "<|im_end|>" or "[EOS]" inside a text as the special token itself, and a ban on
    end-of-sequence would leave the reply no way to end.
    """
    parts = re.split(r"[<>\[\]]", text)
    return [part.strip() for part in parts if part.strip()]


async def _ids(texts: Iterable[str], tokenize: Tokenize) -> list[int]:
    forms = dict.fromkeys(form for text in texts for form in _forms(text))
    tokenized = await asyncio.gather(*(tokenize(form) for form in forms))
    return [token for tokens in tokenized for token in tokens]


def _forms(text: str) -> list[str]:
    """A word has other ids after a space, and with a capital."""
    cases = (text, text[:1].lower() + text[1:], text[:1].upper() + text[1:])
    return [space + case for case in cases for space in (" ", "")]
