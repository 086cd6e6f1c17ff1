"""One request on its way through the batch: its tokens so far, and when it is finished."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

from torch import Tensor

from ....models.reasoning import before_stop
from ..backend import CallFailed
from .repetition import LoopWatch
from .sampling import Sampler


@dataclass(eq=False)
class Row:
    tokens: list[int]  # the prompt, then the reply
    sampler: Sampler
    max_tokens: int
    end_tokens: frozenset[int]
    stop: Sequence[str]
    decode: Callable[[Sequence[int]], str]
    opening: str = ""  # the part of the reply that the chat template wrote
    path: list[int] = field(default_factory=list)
    # The text and the finish reason. Never marked as running, so that it can be cancelled at any time.
    ending: Future[tuple[str, str]] = field(default_factory=Future)
    _reply: list[int] = field(default_factory=list)
    _watch: LoopWatch = field(default_factory=LoopWatch)

    @property
    def reply_length(self) -> int:
        return len(self._reply)

    def advance(self, logits: Tensor) -> None:
        try:
            token = self.sampler.draw(logits)
        except CallFailed as error:
            self.fail(error)
            return
        self.tokens.append(token)
        self._reply.append(token)
        if token in self.end_tokens:
            self._end(self.opening + self.decode(self._reply[:-1]), "stop")
        elif (text := self._text_before_stop()) is not None:
            self._end(text, "stop")
        elif len(self._reply) >= self.max_tokens or self._watch.loops_after(token):
            self._end(self.opening + self.decode(self._reply), "length")

    def fail(self, error: Exception) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile
            self.ending.set_exception(error)

    def _end(self, text: str, finish_reason: str) -> None:
        with suppress(InvalidStateError):
            self.ending.set_result((text, finish_reason))

    def _text_before_stop(self) -> str | None:
        if not self.stop:
            return None
        # A token is a byte or more. One more is read because decoding can strip a leading space.
        tail = self.decode(self._reply[-max(len(stop.encode()) for stop in self.stop) - 1 :])
        if not any(stop in tail for stop in self.stop):
            return None
        return before_stop(self.opening + self.decode(self._reply), self.stop)
