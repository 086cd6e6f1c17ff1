"""Assembles the graphs of the drafts that are in, while the others are still being asked for."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import polars as pl

from ..tasks.graphs.assembling import GraphSet
from .plan import Plan

# Planning grows with the pairs, and is given no more than this share of the time.
_PLANNING_SHARE = 0.04
_LEAST_PAUSE_SECONDS = 2
_FEWEST_GRAPHS = 500


class Ahead:
    """Only fills the steps' memos. Whatever fails here is done again, and reported, by the step itself."""

    def __init__(self, plan: Plan, submit: Callable[..., Any]) -> None:
        self._plan, self._submit = plan, submit
        self._futures: list[Any] = []
        self._not_before, self._files = 0.0, 0

    def look(self) -> None:
        started = time.monotonic()
        asking = [step for step in self._plan.graphs.drafts if len(step.missing) >= 2 * _FEWEST_GRAPHS]
        if not asking or started < self._not_before or not all(future.done() for future in self._futures):
            return
        before, self._files = self._files, sum(step.memos[0].file_count for step in asking)
        if self._files != before:
            with suppress(OSError):
                self._futures = [future for graphs in self._plan.fresh_graphs().sets for future in self._begin(graphs)]
            self._not_before = started + max(_LEAST_PAUSE_SECONDS, (time.monotonic() - started) / _PLANNING_SHARE)

    def wait(self) -> None:
        """So that nothing is written once the run has ended."""
        for future in self._futures:
            with suppress(Exception):
                future.result()

    def _begin(self, graphs: GraphSet) -> list[Any]:
        step, ready = graphs.step, graphs.step.missing
        if all(source.done for source in graphs.sources) or not all(s.asks for s in graphs.sources):
            return []
        for position, source in enumerate(graphs.sources):
            ready = ready.filter(~pl.col("drafts").list.get(position).is_in(source.missing["key"].implode()))
        return [self._submit(step.work, *step.plain_arguments, ready)] if len(ready) >= _FEWEST_GRAPHS else []
