"""Finds a user's words and phrases in a text, in any letter case and simple inflection."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import regex

from ..reader.reading import Span, overlap

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TOKEN = regex.compile(
    rf"""
    (?P<address> (?:https?://|www\.|pic\.twitter\.com/)\S* | (?<!\w)@\w+(?:[.@-]\w+)* )
    | (?P<tag>\#)? (?P<word> [{_UNSPACED}] | [[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+ )
    | [^\s\p{{Pd}}\p{{Cf}}_]
    """,
    regex.VERBOSE | regex.V1,
)
_TAG_PART = regex.compile(r".+?(?:(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|$)")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
# "Hospitales" is a plural of "hospital", but "rates" is none of "rat".
_SHORTEST_WITH_ES = 5


class Match(NamedTuple):
    type: str
    span: Span


class WordFinder:
    def __init__(self, words: Mapping[str, Iterable[str]]) -> None:
        """`words` has those of each type."""
        self._by_first: dict[str, list[tuple[str, list[frozenset[str]]]]] = defaultdict(list)
        for name, phrases in words.items():
            for phrase in phrases:
                parts = [token for token, _ in _tokens(phrase.strip().lstrip("@#"))]
                # A hashtag runs a phrase's words together.
                for first, *rest in dict.fromkeys([tuple(parts), ("".join(parts),)]) if parts else ():
                    for form in _wanted_forms(first):
                        self._by_first[form].append((name, [_wanted_forms(part) for part in rest]))

    def find(self, text: str) -> list[Match]:
        """In the text's order. Of two that overlap, the longer counts."""
        tokens, found = list(_tokens(text)) if self._by_first else [], set()
        for at, (token, (start, _)) in enumerate(tokens):
            for form in _forms(token):
                for name, rest in self._by_first.get(form, ()):
                    following = tokens[at + 1 : at + 1 + len(rest)]
                    if len(following) == len(rest) and all(
                        wanted & _forms(one) for wanted, (one, _) in zip(rest, following, strict=True)
                    ):
                        found.add(Match(name, (start, tokens[at + len(rest)][1][1])))
        kept: list[Match] = []
        for match in sorted(found, key=lambda one: (one.span[0], -one.span[1], one.type)):
            if not kept or not overlap(kept[-1].span, match.span):
                kept.append(match)
            elif match.span[1] - match.span[0] > kept[-1].span[1] - kept[-1].span[0]:
                kept[-1] = match
        return kept


def _tokens(text: str) -> Iterator[tuple[str, Span]]:
    """Marks are tokens too, so that no phrase runs across a full stop."""
    for token in _TOKEN.finditer(text):
        if token["tag"]:
            yield from ((part[0], part.span()) for part in _TAG_PART.finditer(text, *token.span("word")))
        else:
            yield token[0].replace("’", "'"), token.span()


@lru_cache(200_000)
def _forms(token: str) -> frozenset[str]:
    import simplemma

    plain = _plain(token)
    return frozenset((plain, simplemma.lemmatize(plain, "en").casefold() if plain.isalpha() else plain))


def _wanted_forms(word: str) -> frozenset[str]:
    plain = _plain(word)
    return _forms(word) | {f"{plain}s", f"{plain}es" if len(plain) >= _SHORTEST_WITH_ES else plain}


def _plain(token: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", token)).casefold()
