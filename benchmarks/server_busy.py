"""How busy MCTS keeps a server with 64 slots and 200 ms latency, beside a bare client that only sends requests."""

import argparse
import asyncio
import tempfile
from pathlib import Path

import aiohttp

from benchmarks.harness import CONCURRENCY, knockon_run, llm_server, timed

BARE_REQUESTS = 6400


async def flood(url):
    body = {"model": "loopback", "messages": [{"role": "user", "content": "Cause: drought\nEffect: famine"}]}
    numbers = iter(range(BARE_REQUESTS))

    async def send(session):
        for _ in numbers:
            async with session.post(f"{url}/chat/completions", json=body) as response:
                await response.read()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(send(session) for _ in range(CONCURRENCY)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polaris", type=Path, help="the folder of the published PolarIs chains")
    polaris = parser.parse_args().polaris.resolve()
    pairs = {f"polaris{n}": {"path": str(polaris / f"Polaris{n}_full_with_chains_gpt4o.jsonl")} for n in (3, 4)}

    with llm_server() as server, tempfile.TemporaryDirectory() as scratch:
        asyncio.run(flood(server.url))
        print(f"bare aiohttp: {server.busy_share():.1%} busy over {BARE_REQUESTS:,} requests", flush=True)
        server.reset()
        folder = Path(scratch)
        timing = timed(knockon_run(folder, server, pairs, method="mcts", iterations=10), folder / "log")
        print(
            f"Knockon: {server.busy_share():.1%} busy over {server.stats()['requests']:,} requests; "
            f"the whole run took {timing.seconds:.0f} s"
        )


if __name__ == "__main__":
    main()
