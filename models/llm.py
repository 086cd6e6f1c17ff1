"""All that a method knows of a language model: a request, a reply and a `generate` function."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """Everything that changes an answer: stored replies are found by it."""

    messages: tuple[Message, ...]
    seed: int
    temperature: float = 0.6
    top_p: float = 0.6
    max_tokens: int = 4096
    stop: tuple[str, ...] = ()
    # Bans are texts, because each model has token ids of its own. Earlier ones win where a server caps them.
    banned: tuple[str, ...] = ()
    # Texts whose tokens stay allowed, even where a banned text shares them.
    spared: tuple[str, ...] = ()
    # A JSON Schema, as JSON text, that the reply should follow.
    json_schema: str | None = None
    # How far its search has come. It decides only the order in which requests go out.
    iteration: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Reply:
    """The answer as it came: `text` is empty where the content was null, and may hold reasoning."""

    text: str
    finish_reason: str = "stop"  # "length" where the token limit cut it off
    bans_applied: bool = True  # False where the request had bans that the back end could not apply
    call_id: str = ""


Generate = Callable[[Request], Awaitable[Reply]]
