"""Splits an event into a variable and a direction: "reduced CO₂ emissions" is carbon dioxide emissions, down."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, takewhile

import simplemma

from ..graphs.wording import direction_of
from . import lexicon

_WORD = re.compile(r"(?<!\w)[-−]?\d+(?:[.,]\d+)*(?!\w)|\w+(?:[-‐–]\w+)*(?:'t)?|[<>]")
_HYPHEN = re.compile(r"[-‐–]")


@dataclass(frozen=True)
class Variable:
    # What the encoder reads.
    text: str
    # The lemma of each word that says what it is about, with the word.
    terms: tuple[tuple[str, str], ...]
    # The lemma of the noun that the other words describe.
    head: str | None
    aspects: frozenset[str]
    # Numbers, letters, kinds and inner words of direction, on which two wordings of a variable must agree.
    marks: frozenset[str]


@dataclass(frozen=True)
class Event:
    variable: Variable
    # -1 for less of the variable. Naming it with no direction, as in "drought", says that there is more.
    sign: int


def read_event(text: str) -> Event:
    words = _words(text)
    sign, kept, marks = 1, [], set()
    in_first_phrase = True
    for word, following in zip(words, [*words[1:], ""], strict=False):
        parts = _parts(word)
        if len(parts) > 1:  # "low-carbon" is a kind, and no amount
            marks |= {part for part in parts if _direction(part) < 0}
            kept += parts
            continue
        direction = _worsening(words) if word in lexicon.WORSE else _direction(word)
        if _is_a_topic(word, following):
            direction = 0
            kept.append(word)
        elif word in lexicon.SIGNED:
            word, direction = lexicon.SIGNED[word]
            kept.append(word)
        elif not direction:
            in_first_phrase &= not (kept and word in lexicon.NEW_PHRASE)
            kept.append(lexicon.SYNONYMS.get(word, word))
        if direction < 0 and in_first_phrase:
            sign = -sign
        elif direction < 0:
            marks.add("less")

    kept = list(dropwhile(lexicon.PREPOSITIONS.__contains__, (word for word in kept if word not in lexicon.EMPTY)))
    if not any(map(_is_term, kept)):  # as in "losses"
        return Event(_variable(words, frozenset(marks)), 1)
    return Event(_variable(kept, frozenset(marks)), sign)


def _words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("_", " ")
    for phrase, replacement in lexicon.PHRASES.items():
        folded = re.sub(phrase, replacement, folded)
    words = _spelled_out(_WORD.findall(folded))
    return list(dropwhile(lexicon.LEAD_INS.__contains__, words)) or words


def _parts(word: str) -> list[str]:
    parts = _HYPHEN.split(word) if word[0].isalnum() else [word]
    if len(parts) == 1:
        return parts
    return [lexicon.SYNONYMS.get(part, part) for part in _spelled_out(parts)]


def _spelled_out(words: list[str]) -> list[str]:
    return [long for word in words for long in lexicon.LONG_FORMS.get(word, word).split()]


@lru_cache(maxsize=1 << 16)
def _direction(word: str) -> int:
    return 1 if word in lexicon.MORE else -1 if word in lexicon.LESS else direction_of(word)


def _worsening(words: list[str]) -> int:
    return 1 if lexicon.GOODS.isdisjoint(words) else -1


def _is_a_topic(word: str, following: str) -> bool:
    """Whether a word of direction gives none here, as in "growth hormone", "cooling towers" or "losses to farmers"."""
    is_noun = word in lexicon.DIRECTION_NOUNS or (_direction(word) != 0 and word.endswith(("tion", "ment")))
    describes = following != "" and _is_term(following) and not _direction(following)
    return is_noun and (describes or following == "to")


def _is_term(word: str) -> bool:
    return word not in lexicon.PREPOSITIONS and word not in lexicon.EMPTY


def _variable(words: list[str], marks: frozenset[str]) -> Variable:
    # In "waste from production", production is a source, and not what is measured.
    first_phrase = takewhile(lambda word: word == "and" or word not in lexicon.NEW_PHRASE, words)
    measured = {word for word in first_phrase if word in lexicon.ASPECTS}
    aspects = frozenset(lexicon.ASPECTS[word] for word in measured)
    named = [word for word in words if word not in lexicon.PREPOSITIONS]
    terms = [word for word in named if word not in measured] or named
    head = None
    for word in words:
        if head and word in lexicon.PREPOSITIONS:
            break
        head = _lemma(word) if word in terms else head
    marks |= {word for word in terms if len(word) == 1 or word in lexicon.OTHER_KINDS or any(map(str.isdigit, word))}
    return Variable(" ".join(words), tuple({_lemma(word): word for word in terms}.items()), head, aspects, marks)


def _lemma(word: str) -> str:
    return simplemma.lemmatize(word, "en").casefold()
