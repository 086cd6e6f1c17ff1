"""Estimates the calls that drafts will cost, by replaying each as far as the stored replies reach."""

import asyncio
from collections.abc import Sequence
from itertools import islice

import polars as pl

from ...adapters.lake import drafts
from ...adapters.llm.calls import StoredReplies
from ...adapters.llm.journal import call_id, request_json
from ...models.graphs.methods import expected_calls
from ...models.llm import Generate, Reply, Request
from ..step import Step
from .drafting import Way, draft_of

_SEARCHES_LOOKED_AT = 200


class _NotStored(Exception):
    pass


def estimate_calls(asking: Sequence[Step]) -> dict[str, int]:
    """New calls by the draft's key: exact for the single-pass methods, and rough for a search."""
    return asyncio.run(_estimate(asking))


async def _estimate(asking: Sequence[Step]) -> dict[str, int]:
    calls: dict[str, int] = {}
    counted: set[str] = set()
    for step in (step for step in asking if not step.done):
        models, ways, store, *_ = step.arguments
        stored = {name: store.replies(model.identity.key) for name, model in models.items()}
        expected = _expected(step, ways)
        # Searches that stop at the same request share the shorter one's calls, so only the longest counts.
        for question in step.missing.sort("calls", descending=True).iter_rows(named=True):
            found: list[Reply] = []
            replaying = {name: _replaying(model.identity.key, stored[name], found) for name, model in models.items()}
            try:
                await draft_of(question, replaying, ways)
            except _NotStored as missing:
                if str(missing) not in counted:
                    counted.add(str(missing))
                    calls[question["key"]] = max(1, expected[question["way"]] - len(found))
    return calls


def _expected(step: Step, ways: Sequence[Way]) -> list[int]:
    """A pair's calls in each way: as its finished pairs took, or else as the team's other searches took for a walk."""
    assert step.items is not None
    memo, size = step.memos[0], pl.col("call_ids").list.len()
    stored = (row for rows in memo.files("draft", "call_ids") for row in rows.filter(size > 1).iter_rows())
    searches = list(islice(stored, _SEARCHES_LOOKED_AT))
    walks = sum(len(drafts.from_json(text, drafts.UNNAMED).chains) for text, _ in searches)
    per_walk = sum(len(call_ids) for _, call_ids in searches) / walks if walks else None
    done = memo.read(step.items, pl.Schema({"call_ids": drafts.SCHEMA["call_ids"]}))
    means = dict(done.group_by("way").agg(size.mean()).rows())
    return [
        round(means[way]) if settings.method == "mcts" and way in means else expected_calls(settings, per_walk)
        for way, (settings, _) in enumerate(ways)
    ]


def _replaying(model_key: str, stored: StoredReplies, found: list[Reply]) -> Generate:
    async def generate(request: Request) -> Reply:
        key = call_id(model_key, request_json(request))
        if (reply := stored.get(key)) is None:
            raise _NotStored(key)
        found.append(reply)
        return reply

    return generate
