"""Varies a labelled post for each epoch, so that the network learns from context and not from names."""

import random
from dataclasses import replace

from .reading import Example, Span
from .words import Passage, Shape, Vocabulary

_NAMES = """
Adrian Agatha Alma Amara Andres Anika Arthur Barbara Beatriz Bernard Bianca Bonnie Boris Bruno Calvin Camille Carlos
Celia Chantal Claudia Colin Cyril Daniel Darby Delia Dennis Diana Dolly Dora Earl Edna Elena Elsa Emil Enrique Erika
Eugene Fabian Felix Fiona Frank Freda Gaston Georgia Gilbert Gloria Gordon Grace Greta Hanna Hector Helga Henri Hilda
Hugo Ida Igor Ingrid Isaac Ivan Jasper Javier Joyce Julia Karina Keith Kiko Kirk Lane Larry Laura Leslie Lola Lorenzo
Madeline Marco Marty Milton Mina Nadine Nestor Nina Norman Odette Olga Omar Orlando Oscar Otto Paloma Pamela Patty
Philippe Rafael Ramon Rina Rosa Ruby Sara Selma Simon Stella Tanya Teddy Tina Tomas Ursula Valerie Vera Victor
Victoria Virginia Walter Wanda Wilma Xavier Yasmin Zelda Amang Banyan Chaba Damrey Fengal Goni Halong Kalinga Lekima
Maysak Nakri Mekunu Ompong Rolly Sendong Talim Usagi Vardah Yutu
"""
_STORM_NAMES = _NAMES.split()
_RENAMED, _RECASED, _HIDDEN = 0.7, 0.12, 0.04


def with_other_storms(example: Example, chance: random.Random) -> Example:
    if not example.storm_names or chance.random() > _RENAMED:
        return example
    reading, text = example.reading, example.reading.text
    renamed: dict[str, str] = {}
    growth: list[tuple[int, int]] = []
    for start, end in sorted(example.storm_names, reverse=True):
        old = text[start:end]
        new = renamed.setdefault(old.lower(), chance.choice(_STORM_NAMES)) if old.isascii() else old
        text = text[:start] + (new.upper() if old.isupper() else new.lower() if old.islower() else new) + text[end:]
        growth.append((end, len(new) - len(old)))

    def moved(span: Span) -> Span:
        start, end = (at + sum(more for after, more in growth if after <= at) for at in span)
        return start, end

    events = tuple(replace(one, span=moved(one.span), thing=one.thing and moved(one.thing)) for one in reading.events)
    reading = replace(reading, text=text, events=events, places=tuple(map(moved, reading.places)))
    return replace(example, reading=reading, storm_names=tuple(map(moved, example.storm_names)))


def blurred(passage: Passage, vocabulary: Vocabulary, chance: random.Random) -> Passage:
    """With a few words hidden, and now and then in another letter case."""
    if chance.random() < _RECASED and any(word.shape for word in passage):
        shape = chance.choice([Shape.PLAIN, Shape.PLAIN, Shape.CAPITALS])
        passage = [replace(word, shape=shape) if word.shape else word for word in passage]
    hidden = (vocabulary.unknown,)
    return [replace(word, pieces=hidden) if chance.random() < _HIDDEN else word for word in passage]
