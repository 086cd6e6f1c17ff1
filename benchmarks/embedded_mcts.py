"""MCTS through the embedded back end, against plain one-at-a-time `generate` on the same requests.

    python -m benchmarks.embedded_mcts [--model NAME] [--pairs N] [--iterations N] [--sample N]

The baseline answers a sample of the searches' requests, spread evenly over the lengths of their replies. It
has the same weights, precision, threads and bans, and writes exactly as many tokens for each. Loading is
timed on neither side. The back end starts with an empty cache; the baseline is warmed up first.
"""

import argparse
import asyncio
import sys
import time
from dataclasses import dataclass
from statistics import mean

import torch
from transformers import AutoModelForCausalLM

from knockon.adapters.hub.models import cached_revision, download, resolve_revision
from knockon.adapters.llm.backend import Completion
from knockon.adapters.llm.bans import banned_ids
from knockon.adapters.llm.embedded.backend import open_embedded
from knockon.adapters.llm.embedded.chat import Chat
from knockon.data_contracts.experiment.methods import MethodSettings
from knockon.models.graphs.graph import Pair
from knockon.models.graphs.methods import draft
from knockon.models.hardware import best_device, fast_dtype
from knockon.models.llm import Reply, Request

TARGET = 12
# Invented, and as many as a run would search at once.
PAIRS = [
    Pair("heavy rainfall", "power outages"),
    Pair("drought", "higher food prices"),
    Pair("rising temperatures", "coastal flooding"),
    Pair("wildfires", "hospital admissions"),
    Pair("deforestation", "landslides"),
    Pair("melting permafrost", "damaged roads"),
    Pair("ocean warming", "coral loss"),
    Pair("heat waves", "lost working hours"),
    Pair("overfishing", "coastal poverty"),
    Pair("fertiliser runoff", "fish kills"),
    Pair("hurricanes", "fuel shortages"),
    Pair("shrinking glaciers", "water rationing"),
    Pair("earthquakes", "cholera outbreaks"),
    Pair("volcanic eruptions", "cancelled flights"),
    Pair("urban sprawl", "flash floods"),
    Pair("pesticide use", "smaller fruit harvests"),
    Pair("mild winters", "dying forests"),
    Pair("coal burning", "childhood asthma"),
    Pair("river dams", "eroding deltas"),
    Pair("groundwater pumping", "cracked buildings"),
    Pair("dust storms", "traffic accidents"),
    Pair("sea level rise", "salty drinking water"),
    Pair("crop failure", "migration to cities"),
    Pair("blizzards", "empty supermarkets"),
    Pair("plastic waste", "seabird deaths"),
    Pair("wetland drainage", "carbon emissions"),
    Pair("low river levels", "factory shutdowns"),
    Pair("overgrazing", "desertification"),
    Pair("oil spills", "falling tourism"),
    Pair("late frosts", "costlier wine"),
    Pair("monsoon floods", "school closures"),
    Pair("arctic ice loss", "new shipping routes"),
]


@dataclass(frozen=True)
class Call:
    request: Request
    completion: Completion


async def search(name, revision, pairs, settings):
    calls = []

    async def generate(request):
        completion = await backend.complete(request)
        calls.append(Call(request, completion))
        return Reply(completion.text, completion.finish_reason)

    async with open_embedded(name, revision) as backend:
        start = time.perf_counter()
        await asyncio.gather(*(draft(pair, {"model": generate}, settings, seed=256) for pair in pairs))
        return calls, time.perf_counter() - start


def one_at_a_time(folder, calls):
    device = best_device()
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=fast_dtype(device)).to(device)
    chat = Chat(folder)
    model.generate(torch.tensor([[1, 2, 3]], device=device), max_new_tokens=2)
    start = time.perf_counter()
    for call in calls:
        request, length = call.request, call.completion.completion_tokens
        prompt = torch.tensor([chat.prompt(request.messages)], device=device)
        output = model.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            do_sample=True,
            temperature=request.temperature,
            top_p=request.top_p,
            suppress_tokens=asyncio.run(banned_ids(request, chat.tokenize)) or None,
            min_new_tokens=length,
            max_new_tokens=length,
        )
        assert output.shape[1] == call.completion.prompt_tokens + length
    return time.perf_counter() - start


def report(label, calls, seconds):
    prompt = mean(call.completion.prompt_tokens for call in calls)
    reply = mean(call.completion.completion_tokens for call in calls)
    rate = len(calls) / seconds
    print(
        f"{label:<15}{len(calls):>5} requests in {seconds:6.1f} s: {rate:6.2f} a second "
        f"({prompt:.0f} tokens in and {reply:.1f} out, on average)",
        flush=True,
    )
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--pairs", type=int, default=len(PAIRS), help="pairs searched concurrently")
    parser.add_argument("--iterations", type=int, default=2)
    parser.add_argument("--sample", type=int, default=16, help="requests that the baseline answers")
    options = parser.parse_args()

    revision = cached_revision(options.model) or resolve_revision(options.model)
    pairs = PAIRS[: options.pairs]
    device = best_device()
    print(
        f"{options.model} on {device}, {fast_dtype(device)}, {torch.get_num_threads()} threads; "
        f"{len(pairs)} pairs, {options.iterations} iterations"
    )
    settings = MethodSettings(method="mcts", iterations=options.iterations)
    calls, seconds = asyncio.run(search(options.model, revision, pairs, settings))
    embedded = report("embedded", calls, seconds)

    calls.sort(key=lambda call: (call.completion.completion_tokens, call.completion.prompt_tokens))
    size = min(options.sample, len(calls))
    sample = [calls[int((index + 0.5) * len(calls) / size)] for index in range(size)]
    plain = report("plain generate", sample, one_at_a_time(download(options.model, revision), sample))
    print(f"{embedded / plain:.1f} times the requests a second (target: {TARGET})")
    return 0 if embedded / plain >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
