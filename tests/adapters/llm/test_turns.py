import asyncio

from knockon.adapters.llm.journal import request_json
from knockon.adapters.llm.turns import Turns
from knockon.models.llm import Request


def test_the_lowest_rank_goes_next_and_a_cancelled_waiter_loses_no_place():
    served = []

    async def main():
        turns = Turns(1)

        async def wait(rank):
            async with turns.taken((rank,)):
                served.append(rank)

        async with turns.taken(()):
            waiters = {rank: asyncio.create_task(wait(rank)) for rank in (4, 0, 3, 1, 2)}
            await asyncio.sleep(0)
            waiters[3].cancel()
        waiters[0].cancel()  # just as it is given the place
        await asyncio.wait(waiters.values(), timeout=10)

    asyncio.run(main())
    assert served == [1, 2, 4]


def test_a_searchs_iteration_is_no_part_of_a_stored_request():
    assert request_json(Request((), 1, iteration=3)) == request_json(Request((), 1))
    assert "iteration" not in request_json(Request((), 1))
