"""Shortcuts for tests that ask a model something."""

import asyncio

from knockon.adapters.llm.connect import Access, connect
from knockon.adapters.llm.identity import identify
from knockon.data_contracts.experiment.models import ModelSpec
from knockon.models.llm import Message, Request


def question(text="What follows rain?", seed=1, **settings):
    return Request((Message("system", "Be brief."), Message("user", text)), seed, **settings)


def questions(count, **settings):
    return [question(f"Question {number}", **settings) for number in range(count)]


def served(url, share=1.0, **keys):
    spec = ModelSpec(**{"name": "tiny", "url": url, "revision": "1", **keys})
    return Access(spec, identify(spec, None), share)


def ask(access, store, requests, budget=None, run_id="run"):
    """The reply to each request, or the exception in its place."""

    async def ask_all():
        async with connect({"model": access}, store, run_id, budget) as models:
            return await asyncio.gather(*map(models["model"].generate, requests), return_exceptions=True)

    return asyncio.run(ask_all())
