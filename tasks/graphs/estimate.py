"""Estimates the calls that questions will cost, by replaying each as far as the stored replies reach."""

import asyncio
from collections.abc import Mapping, Sequence

from ...adapters.llm.calls import CallStore, StoredReplies
from ...adapters.llm.journal import call_id, request_json
from ...models.graphs.methods import draft, expected_calls
from ...models.llm import Generate, Reply, Request
from .plan import Question
from .setups import Member


class _NotStored(Exception):
    pass


def estimate_calls(questions: Sequence[Question], members: Mapping[str, Member], store: CallStore) -> dict[str, int]:
    """New calls by question key: exact for the single-pass methods, and rough for a search."""
    return asyncio.run(_estimate(questions, members, store))


async def _estimate(questions: Sequence[Question], members: Mapping[str, Member], store: CallStore) -> dict[str, int]:
    stored = {name: store.replies(members[name].key) for name in {m for q in questions for m in q.models}}
    calls: dict[str, int] = {}
    counted: set[str] = set()
    # Searches that stop at the same request share the shorter one's calls, so only the longest counts.
    for question in sorted(questions, key=lambda q: -expected_calls(q.settings)):
        found: list[Reply] = []
        models = {name: _replaying(members[name].key, stored[name], found) for name in question.models}
        calls[question.key] = 0
        try:
            await draft(question.pair, models, question.settings, question.seed)
        except _NotStored as missing:
            if str(missing) not in counted:
                counted.add(str(missing))
                calls[question.key] = max(1, expected_calls(question.settings) - len(found))
    return calls


def _replaying(model_key: str, stored: StoredReplies, found: list[Reply]) -> Generate:
    async def generate(request: Request) -> Reply:
        key = call_id(model_key, request_json(request))
        if (reply := stored.get(key)) is None:
            raise _NotStored(key)
        found.append(reply)
        return reply

    return generate
