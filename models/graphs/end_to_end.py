"""End-to-end graph construction (section 4.1 of the paper)."""

from ...data_contracts.experiment.methods import MethodSettings
from ..llm import Generate
from .adjacency import read_links
from .graph import Chain, Draft, Pair
from .prompts import single_pass_request
from .replies import is_cut_off, problem_of


async def generate_graph(pair: Pair, model: str, generate: Generate, settings: MethodSettings, seed: int) -> Draft:
    """G = φ_graph(cause, effect): the whole adjacency list in one reply."""
    reply = await generate(single_pass_request(pair, settings, seed))
    finished = not is_cut_off(reply)
    chains = tuple(Chain(link, (model,), (reply.call_id,), finished) for link in read_links(reply, pair))
    return Draft(chains, None if chains else problem_of(reply))
