"""The way in to the paper's three methods."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict

from ...data_contracts.experiment.methods import Example, MethodSettings
from ..llm import Generate
from .chains import discover_chains
from .end_to_end import generate_graph
from .graph import Draft, Pair
from .mcts import Search
from .prompts import resolve

# The share of a walk's steps that do not reach the effect: a chain of about four links.
_GOES_ON = 0.75
_SINGLE_MODEL = {"end_to_end": generate_graph, "chains": discover_chains}


async def draft(pair: Pair, models: Mapping[str, Generate], settings: MethodSettings, seed: int) -> Draft:
    """Asks one model, or a collaborative MCTS crowd, about a pair. The keys of `models` label the links."""
    if not models or (len(models) > 1 and settings.method != "mcts"):
        raise ValueError(f"{settings.method} cannot be drafted by {len(models)} models")
    if settings.method == "mcts":
        return await Search(pair, models, settings, seed).run()
    [(model, generate)] = models.items()
    return await _SINGLE_MODEL[settings.method](pair, model, generate, settings, seed)


def expected_calls(settings: MethodSettings, calls_per_walk: float | None = None) -> int:
    """About how many requests one pair takes. `calls_per_walk` is what the model has needed before."""
    if settings.method != "mcts":
        return 1
    # Most expanded nodes have a child from a rollout already.
    walks = settings.children + (settings.iterations - 1) * max(1, settings.children - 1)
    steps = 1 + settings.rollout_length
    usual = sum(_GOES_ON**step for step in range(steps))
    return round(walks * min(calls_per_walk or usual, steps * (1 + settings.retries)))


def prompt_hash(settings: MethodSettings) -> str:
    """Identifies the wording that is sent, whether it is the default or the experiment's own."""
    wording = json.dumps(asdict(resolve(settings)), default=Example.model_dump, sort_keys=True)
    return hashlib.sha256(wording.encode()).hexdigest()[:16]
