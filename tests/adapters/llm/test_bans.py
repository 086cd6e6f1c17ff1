import asyncio

import pytest
from tokenizers import Tokenizer

from knockon.adapters.hub.models import download
from knockon.adapters.llm.bans import banned_ids
from knockon.models.llm import Request


@pytest.fixture(scope="module")
def tokenizer():
    folder = download("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac")
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


@pytest.fixture
def bans(tokenizer):
    async def tokenize(text):
        return tokenizer.encode(text, add_special_tokens=False).ids

    def pieces(*banned, limit=None, **fields):
        ids = asyncio.run(banned_ids(Request((), seed=0, banned=banned, **fields), tokenize, limit))
        return [tokenizer.decode([token], skip_special_tokens=False) for token in ids]

    return pieces


@pytest.mark.parametrize("text", ["water", "Water", " water "])
def test_a_word_is_banned_with_and_without_a_space_and_a_capital(bans, text):
    assert sorted(bans(text)) == [" Water", " water", "Water", "water"]


def test_tokens_of_spared_texts_and_stop_strings_stay_allowed(bans):
    assert {" of", " ice"} <= set(bans("loss of ice"))
    pieces = bans("loss of ice", spared=("end of chain:",), stop=("ice",))
    assert " loss" in pieces
    assert not {" of", " ice"} & set(pieces)


def test_earlier_bans_win_under_a_limit_and_repeats_take_no_room(bans):
    assert bans("water", "water", "fire", limit=5) == [*bans("water"), " fire"]


def test_end_of_sequence_is_not_banned_by_a_text_that_spells_it(bans):
    pieces = bans("water<|im_end|>")
    assert " water" in pieces
    assert "<|im_end|>" not in pieces


def test_blank_texts_ban_nothing(bans):
    assert bans("", " ") == []
