"""The prefix tree, the sampler and the watch for loops, with no model."""

from collections import Counter

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.adapters.llm.backend import CallFailed
from knockon.adapters.llm.embedded.prefix_tree import PrefixTree
from knockon.adapters.llm.embedded.repetition import LoopWatch
from knockon.adapters.llm.embedded.sampling import Sampler
from knockon.models.llm import Request


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.lists(st.integers(0, 2), max_size=6)), max_size=30))
def test_a_held_slot_always_holds_its_own_prefix(moves):
    tree, contents = PrefixTree(10), {}
    held = [([], []) for _ in range(3)]
    for index, tokens in moves:
        path = held[index][0]
        tree.release(path)
        held[index] = (path, tokens)
        tree.follow(path, tokens)
        cached = len(path)
        tree.grow(path, tokens, min(tree.room, len(tokens) - cached))
        contents |= {path[at]: tokens[: at + 1] for at in range(cached, len(path))}
        for path, tokens in held:
            assert [contents[slot] for slot in path] == [tokens[: at + 1] for at in range(len(path))]
        assert tree.room == 10 - len({slot for path, _ in held for slot in path})


def test_the_least_recently_used_ends_go_first():
    tree = PrefixTree(5)

    def visit(tokens):
        path = []
        tree.follow(path, tokens)
        cached = len(path)
        tree.grow(path, tokens, len(tokens) - cached)
        tree.release(path)
        return cached

    assert [visit(tokens) for tokens in ([1, 2, 3], [1, 4, 5], [1, 6], [1, 4, 5], [1, 2, 3])] == [
        0,
        1,
        1,
        3,
        2,
    ]


def shares(probabilities, banned=(), **sampling):
    sampler = Sampler(Request((), seed=3, **sampling), banned)
    logits = torch.tensor(probabilities).log()
    counts = Counter(sampler.draw(logits) for _ in range(2000))
    return {token: count / 2000 for token, count in counts.items()}


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        ({"temperature": 1, "top_p": 1}, {0: 0.2, 1: 0.5, 2: 0.3}),
        ({"temperature": 1, "top_p": 0.6}, {1: 5 / 8, 2: 3 / 8}),
        ({"temperature": 0.5, "top_p": 0.8}, {1: 25 / 34, 2: 9 / 34}),
        ({"temperature": 1, "top_p": 1, "banned": [1]}, {0: 0.4, 2: 0.6}),
        ({"temperature": 1, "top_p": 0.5, "banned": [1]}, {2: 1}),
        ({"temperature": 0, "banned": [1]}, {2: 1}),
    ],
)
def test_draws_follow_bans_then_temperature_then_top_p(sampling, expected):
    assert shares([0.2, 0.5, 0.3], **sampling) == pytest.approx(expected, abs=0.03)


def test_a_wide_nucleus_is_not_cut_short():
    assert len(shares([1 / 200] * 200, temperature=1, top_p=0.498)) == 100


def test_scores_that_are_not_numbers_give_no_token():
    with pytest.raises(CallFailed):
        shares([float("nan")] * 3)


def cut_after(tokens):
    watch = LoopWatch()
    return next((count for count, token in enumerate(tokens, 1) if watch.loops_after(token)), None)


def test_a_loop_is_three_rounds_and_at_least_64_tokens():
    opening = [900, 901]
    assert cut_after(opening + [1, 2, 3] * 100) == 2 + 64
    assert cut_after(opening + list(range(50)) * 10) == 2 + 150


def test_chains_that_only_share_their_ends_are_no_loop():
    assert cut_after([token for middle in range(100, 140) for token in (*range(20), middle, *range(20, 40))]) is None
    assert cut_after(list(range(100)) * 2) is None
