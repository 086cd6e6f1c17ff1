"""Continuous batching: a thread that steps every unfinished request, while others join and leave."""

import asyncio
import threading
import time
from queue import SimpleQueue

from ..backend import CallFailed, ModelUnavailable
from .attention import Span
from .network import Network
from .prefix_tree import PrefixTree
from .row import Row

# Rows and tokens in one step. Past these it is no faster for each token, only slower to cancel.
_CPU_STEP = (64, 256)
_GPU_STEP = (256, 2048)
_FOLLOW_UP_SECONDS = 0.003


class Batcher:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._max_rows, self._max_tokens = _CPU_STEP if network.device.type == "cpu" else _GPU_STEP
        self._tree = PrefixTree(network.capacity)
        self._rows: list[Row] = []  # oldest first
        self._arrivals: SimpleQueue[Row | None] = SimpleQueue()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="knockon-batcher", daemon=True)
        self._thread.start()

    @property
    def rows(self) -> list[Row]:
        return list(self._rows)

    def submit(self, row: Row) -> None:
        if self._closed:
            raise _closed()
        self._arrivals.put(row)

    async def close(self) -> None:
        """Fails whatever is unfinished, once the step under way is over."""
        self._closed = True
        self._arrivals.put(None)
        await asyncio.to_thread(self._thread.join)

    def _run(self) -> None:
        while self._admit():
            try:
                self._step()
            except Exception as error:
                self._recover(error)
            self._retire()
        for row in self._rows:
            row.fail(_closed())

    def _admit(self) -> bool:
        """Takes in new rows, and waits for one if there is no work. False once closed."""
        while not (self._rows and self._arrivals.empty()):
            row = self._arrivals.get()
            if row is None:
                return False
            self._rows.append(row)
        return True

    def _step(self) -> None:
        planned = sorted(self._plan(), key=lambda entry: entry[0].path)
        if not planned:
            return
        logits = self._network.logits([span for _, span in planned])
        for (row, _), scores in zip(planned, logits, strict=True):
            if len(row.path) == len(row.tokens):
                row.advance(scores)

    def _plan(self) -> list[tuple[Row, Span]]:
        """Gives the oldest rows the slots for their next tokens: one in a reply, many in a prompt."""
        planned: list[tuple[Row, Span]] = []
        batch = [row for row in self._rows if not row.ending.done()][: self._max_rows]
        budget = self._max_tokens
        for index, row in enumerate(batch):
            self._tree.follow(row.path, row.tokens)
            count = min(len(row.tokens) - len(row.path), budget)
            # The youngest give up their slots, and later compute again whatever has been lost.
            for younger in reversed(batch[index + 1 :]) if self._tree.room < count else ():
                self._tree.release(younger.path)
                if self._tree.room >= count:
                    break
            if self._tree.room < count:
                break
            self._tree.grow(row.path, row.tokens, count)
            # Logits are not cached, so a wholly cached prompt still runs its last token.
            count = max(count, 1)
            planned.append((row, Span(row.tokens[len(row.path) - count : len(row.path)], row.path)))
            budget -= count
            if not budget:
                break
        return planned

    def _retire(self) -> None:
        finished = {row: None for row in self._rows if row.ending.done()}
        for row in finished:
            self._tree.release(row.path)
        if finished:
            self._rows = [row for row in self._rows if row not in finished]
            # A search asks again at once; waiting for it saves it a whole step.
            time.sleep(_FOLLOW_UP_SECONDS)

    def _recover(self, error: Exception) -> None:
        """A failed step may have left slots unfilled, so nothing cached can be trusted."""
        for row in [row for row in self._rows if row.path] or self._rows:
            row.fail(CallFailed(f"Generation failed ({type(error).__name__}: {error})."))
            row.path.clear()
        self._tree = PrefixTree(self._network.capacity)


def _closed() -> ModelUnavailable:
    return ModelUnavailable("The model has been closed.")
