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

# A longer text is read in passages of whole sentences. Nearly every tweet is one passage.
PASSAGE_PIECES = 126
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
        passages: list[Passage] = []
        words: Passage = []
        pieces = last_stop = 0
        for word in self._words(text):
            while pieces + len(word.pieces) > PASSAGE_PIECES:
                cut = last_stop or len(words)
                passages.append(words[:cut])
                words, last_stop = words[cut:], 0
                pieces = sum(len(kept.pieces) for kept in words)
            if words and _ends_sentence(text, words[-1], word):
                last_stop = len(words)
            words.append(word)
            pieces += len(word.pieces)
        return [*passages, words] if words else passages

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
    return text[word.span[0]] in _SENTENCE_ENDS or "\n" in text[word.span[1] : following.span[0]]


def _shape(word: str) -> Shape:
    if word == word.lower():
        return Shape.PLAIN
    if word == word.capitalize():
        return Shape.TITLE
    return Shape.CAPITALS if word.isupper() else Shape.MIXED
