"""Estimates the calls that drafts will cost, by replaying each as far as the stored replies reach."""

import asyncio
from collections.abc import Sequence

from ...adapters.llm.calls import StoredReplies
from ...adapters.llm.journal import call_id, request_json
from ...models.llm import Generate, Reply, Request
from ..step import Step
from .drafting import draft_of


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
        # Searches that stop at the same request share the shorter one's calls, so only the longest counts.
        for question in step.missing.sort("calls", descending=True).iter_rows(named=True):
            found: list[Reply] = []
            replaying = {name: _replaying(model.identity.key, stored[name], found) for name, model in models.items()}
            try:
                await draft_of(question, replaying, ways)
            except _NotStored as missing:
                if str(missing) not in counted:
                    counted.add(str(missing))
                    calls[question["key"]] = max(1, question["calls"] - len(found))
    return calls


def _replaying(model_key: str, stored: StoredReplies, found: list[Reply]) -> Generate:
    async def generate(request: Request) -> Reply:
        key = call_id(model_key, request_json(request))
        if (reply := stored.get(key)) is None:
            raise _NotStored(key)
        found.append(reply)
        return reply

    return generate
