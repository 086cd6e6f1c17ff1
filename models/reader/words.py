"""Cuts a text into words, and words into the encoder's pieces.

A word gets the same pieces in any letter case, and its shape carries the case. So a headline, an alert in capitals
and a message in small letters all read alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

import regex
from tokenizers import Tokenizer

from .reading import Span

# A longer text is read sentence by sentence. Nearly every tweet is one passage.
PASSAGE_PIECES = 126
# Anything shorter, such as "Update." or "Mr.", is read with what follows it.
_LEAST_SENTENCE_PIECES = 8
_WORD_PIECES = 12

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(
    rf"""
    (?P<skipped> \ART\ @[\w.]+: | (?:https?://|www\.|pic\.twitter\.com/)\S* | [\p{{Cf}}\p{{M}}]+ )
    | (?P<handle> (?<!\w)@\w+(?:[.@-]\w+)* )
    | (?P<word> \d+(?:[.,:]\d+)+ | [{_UNSPACED}] | [[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+ )
    | (?P<pictures> \p{{So}}[\p{{So}}\p{{Sk}}\p{{Cf}}\p{{M}}]* )
    | (?P<mark> \S )(?P=mark)*
    """,
    regex.VERBOSE | regex.V1,
)
# The parts of "HighParkFire", "NYCSubway" and "flood2019".
_JOINT = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)")
_PLAIN_MARKS = str.maketrans("’‘“”«»–—", '\'\'""""--')
_SHORTENED = regex.compile(r"\b(\p{L}|\p{Lu}\p{Ll}|Mrs|Gov|Hwy|Ave|Blvd|Sept?|Aug|Oct|Nov|Dec|Jan|Feb)$")
_SENTENCE_ENDS = frozenset(".!?…؟。！？।")


class Shape(IntEnum):
    PLAIN = 0
    TITLE = 1
    CAPITALS = 2
    MIXED = 3


@dataclass(frozen=True, slots=True)
class Word:
    span: Span
    pieces: tuple[int, ...]
    shape: Shape


Passage = list[Word]


class Vocabulary:
    def __init__(self, tokenizer_file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.start, self.end, self.unknown = self._tokenizer.encode("<s></s><unk>", add_special_tokens=False).ids
        self._spelling = lru_cache(100_000)(self._spell)

    def passages(self, text: str) -> list[Passage]:
        words = list(self._words(text))
        if sum(len(word.pieces) for word in words) <= PASSAGE_PIECES:
            return [words] if words else []
        passages: list[Passage] = [[]]
        pieces = 0
        for word in words:
            is_next_sentence = pieces >= _LEAST_SENTENCE_PIECES and _ends_sentence(text, passages[-1][-1], word)
            if is_next_sentence or pieces + len(word.pieces) > PASSAGE_PIECES:
                passages.append([])
                pieces = 0
            passages[-1].append(word)
            pieces += len(word.pieces)
        return passages

    def pieces(self, word: str) -> tuple[int, ...]:
        return self._spelling(word)[0]

    def _words(self, text: str) -> Iterator[Word]:
        for match in _WORD.finditer(text):
            if match.lastgroup == "word":
                yield Word(match.span(), *self._spelling(match[0][:80]))
            elif match.lastgroup != "skipped":
                piece = self._tokenizer.token_to_id(match[0][0].translate(_PLAIN_MARKS))
                yield Word(match.span(), (self.unknown if piece is None else piece,), Shape.PLAIN)

    def _spell(self, word: str) -> tuple[tuple[int, ...], Shape]:
        pieces = [piece for part in _JOINT.split(word) for piece in self._fewest_pieces(part)]
        return tuple(pieces[:_WORD_PIECES]) or (self.unknown,), _shape(word)

    def _fewest_pieces(self, part: str) -> list[int]:
        spellings = dict.fromkeys([part.lower(), part.capitalize()])
        return min((self._tokenizer.encode(one, add_special_tokens=False).ids for one in spellings), key=len)


def _ends_sentence(text: str, word: Word, following: Word) -> bool:
    between = text[word.span[1] : following.span[0]]
    if text[word.span[0]] == "." and "\n" not in between:
        is_shortened = _SHORTENED.search(text, max(0, word.span[0] - 6), word.span[0])
        return bool(between) and not is_shortened and not text[following.span[0]].islower()
    return text[word.span[0]] in _SENTENCE_ENDS or "\n" in between


def _shape(word: str) -> Shape:
    if word == word.lower():
        return Shape.PLAIN
    if word == word.capitalize():
        return Shape.TITLE
    return Shape.CAPITALS if word.isupper() else Shape.MIXED
