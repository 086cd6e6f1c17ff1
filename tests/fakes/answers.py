"""Made-up answers, the same for the same request and model, which honour token bans."""

import random
import re
import zlib
from functools import lru_cache
from itertools import pairwise

PROBE_QUESTION = "Name any animal, in one word."

_ANIMALS = ("Otter", "Heron", "Badger")
_CHANGES = re.findall(
    r"\w+",
    "rising falling prolonged sudden widespread chronic seasonal severe uneven repeated delayed local costly "
    "hidden rapid gradual",
)
_THINGS = re.findall(
    r"\w+",
    "runoff erosion evaporation drought flooding salinity migration debt scarcity pollution warming thaw "
    "outages unrest wildfire subsidence overgrazing shortages inflation disease smog bleaching siltation "
    "rationing",
)


@lru_cache(maxsize=4096)
def _token(word):
    return zlib.crc32(word.encode()) % 1_000_000


def tokenize(text):
    """A token is a word with the space before it."""
    return [_token(word) for word in re.findall(r"\s?\w+|\S", text)]


def plausible_answer(body):
    """Follows the default prompts of the three graph methods; any other prompt gets one event."""
    question = body["messages"][-1]["content"]
    banned = {int(token) for token in body.get("logit_bias", ())}
    if question == PROBE_QUESTION:
        return next(animal for animal in _ANIMALS if _token(animal) not in banned)
    chance = random.Random(zlib.crc32(f"{body['model']}|{body.get('seed')}|{question}".encode()))
    if "this leads to" in question and (effect := re.search(r"^Effect: (.*)", question, re.MULTILINE)):
        steps = question.count("this leads to") - 1
        ends = chance.random() < (steps - 0.5) / 3
        return f"end of chain: {effect[1]}" if ends else _event(chance, banned)
    if pair := re.search(r"^Cause: (.*)\nEffect: (.*)", question, re.MULTILINE):
        events = list(dict.fromkeys(_event(chance) for _ in range(6)))
        # Every chain takes the events in one order, so together they have no cycle.
        picks = [sorted({chance.randrange(len(events)) for _ in range(3)}) for _ in range(chance.randint(2, 3))]
        chains = [[pair[1], *(events[index] for index in pick), pair[2]] for pick in picks]
        if any("<step>" in message["content"] for message in body["messages"]):
            return " <chain> ".join(" <step> ".join(chain) for chain in chains)
        return "\n".join(dict.fromkeys(f"{a} -> {b}" for chain in chains for a, b in pairwise(chain)))
    return _event(chance, banned)


def _event(chance, banned=frozenset()):
    return f"{_word(chance, _CHANGES, '', banned)} {_word(chance, _THINGS, ' ', banned)}".strip()


def _word(chance, words, space, banned):
    start = chance.randrange(len(words))
    return next((word for word in words[start:] + words[:start] if _token(space + word) not in banned), "")
