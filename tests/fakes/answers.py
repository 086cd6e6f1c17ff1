"""Made-up answers, the same for the same request and model, which honour token bans."""

import random
import re
import zlib

PROBE_QUESTION = "Name any animal, in one word."

_ANIMALS = ("Otter", "Heron", "Badger")
_CHANGES = [
    "rising",
    "falling",
    "prolonged",
    "sudden",
    "widespread",
    "chronic",
    "seasonal",
    "severe",
    "uneven",
    "repeated",
    "delayed",
    "local",
    "costly",
    "hidden",
    "rapid",
    "gradual",
]
_THINGS = [
    "runoff",
    "erosion",
    "evaporation",
    "drought",
    "flooding",
    "salinity",
    "migration",
    "debt",
    "scarcity",
    "pollution",
    "warming",
    "thaw",
    "outages",
    "unrest",
    "wildfire",
    "subsidence",
    "overgrazing",
    "shortages",
    "inflation",
    "disease",
    "smog",
    "bleaching",
    "siltation",
    "rationing",
]


def tokenize(text):
    """A token is a word with the space before it."""
    return [zlib.crc32(word.encode()) % 1_000_000 for word in re.findall(r"\s?\w+|\S", text)]


def plausible_answer(body):
    question = body["messages"][-1]["content"]
    banned = {int(token) for token in body.get("logit_bias", ())}
    if question == PROBE_QUESTION:
        return next(animal for animal in _ANIMALS if banned.isdisjoint(tokenize(animal)))
    chance = random.Random(zlib.crc32(f"{body['model']}|{body.get('seed')}|{question}".encode()))
    return _event(chance, banned)


def _event(chance, banned=frozenset()):
    return f"{_word(chance, _CHANGES, '', banned)} {_word(chance, _THINGS, ' ', banned)}".strip()


def _word(chance, words, space, banned):
    start = chance.randrange(len(words))
    allowed = (word for word in words[start:] + words[:start] if banned.isdisjoint(tokenize(space + word)))
    return next(allowed, "")
