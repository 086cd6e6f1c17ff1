"""Single-pass causal chain discovery (section 4.2 of the paper)."""

from ...data_contracts.experiment.methods import MethodSettings
from ..llm import Generate
from .graph import Chain, Draft, Pair
from .prompts import single_pass_request
from .replies import problem_of, read_chains


async def discover_chains(pair: Pair, model: str, generate: Generate, settings: MethodSettings, seed: int) -> Draft:
    """C = φ_chain(cause, effect): every chain in one reply."""
    reply = await generate(single_pass_request(pair, settings, seed))
    chains = tuple(
        Chain(events, (model,) * (len(events) - 1), (reply.call_id,) * (len(events) - 1), finished)
        for events, finished in read_chains(reply, pair)
    )
    return Draft(chains, None if chains else problem_of(reply))
