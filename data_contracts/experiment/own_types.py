"""The `[types.NAME]` section."""

import re
from collections.abc import Mapping
from typing import Self

from pydantic import Field, field_validator, model_validator

from ..event_types import GROUP_OF, GROUPS
from .section import Names, Section

MAX_TYPES = 50
MAX_WORDS, MAX_WORD_LENGTH = 200, 60
MAX_EXAMPLES, MAX_EXAMPLE_LENGTH = 50, 500
_NAME = re.compile(r"[^\W\d_][\w -]{0,39}(?<! )")
_MARKED = re.compile(r"([^][]*)\[([^][]*)\]([^][]*)")
# A vague event makes no cascade.
_GROUPS = tuple(group for group in GROUPS if group != "vague")


class TypeSpec(Section):
    group: str = Field(
        default="secondary", description="Or `hazard`, `people`, `damage`, `lifeline`, `economy` or `response`."
    )
    words: Names = Field(default=(), description="Up to 200 words or phrases.")
    examples: Names = Field(default=(), description="Up to 50 short posts, with brackets around the event.")
    # From benchmarks/own_types.py.
    min_similarity: float = Field(default=0.82, ge=0.6, le=1, description="How like an example an event must be.")

    @field_validator("group")
    @classmethod
    def _known_group(cls, group: str) -> str:
        if group not in _GROUPS:
            raise ValueError(f"a type cannot be in the group {group!r}. Choose from: {', '.join(_GROUPS)}")
        return group

    @field_validator("words")
    @classmethod
    def _plain_words(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        if len(words) > MAX_WORDS:
            raise ValueError(f"the limit is {MAX_WORDS} words. Keep the commonest, and give examples for the rest")
        for word in words:
            if len(word) > MAX_WORD_LENGTH:
                raise ValueError(f"a word or phrase has at most {MAX_WORD_LENGTH} characters. Put posts under examples")
            if not any(character.isalnum() for character in word):
                raise ValueError(f"{word!r} has no letter or digit. Remove it")
            if re.search(r"[*|,\\[\]]", word):
                raise ValueError(
                    f'{word!r} is a pattern or a list. Give each word or phrase by itself: ["sewage", "waste water"]'
                )
        return words

    @field_validator("examples")
    @classmethod
    def _short_posts(cls, examples: tuple[str, ...]) -> tuple[str, ...]:
        if len(examples) > MAX_EXAMPLES:
            raise ValueError(f"the limit is {MAX_EXAMPLES} examples. Keep those that differ most in their wording")
        for example in examples:
            if not example.strip() or len(example) > MAX_EXAMPLE_LENGTH:
                raise ValueError(f"an example has 1 to {MAX_EXAMPLE_LENGTH} characters. Give the event's sentence")
            unmarked(example)
        return examples

    @model_validator(mode="after")
    def _says_what_to_find(self) -> Self:
        if not self.words and not self.examples:
            raise ValueError('give words, examples or both, such as words = ["sewage"]')
        return self


def unmarked(example: str) -> tuple[str, tuple[int, int] | None]:
    """The example without its brackets, and the span that they held."""
    if "[" not in example and "]" not in example:
        return example, None
    parts = _MARKED.fullmatch(example)
    if not parts or not any(character.isalpha() for character in parts[2]):
        raise ValueError(f"{example!r}: put one pair of brackets around the words of the event, or none")
    return "".join(parts.groups()), (len(parts[1]), len(parts[1]) + len(parts[2]))


def check_types(types: Mapping[str, TypeSpec]) -> None:
    if len(types) > MAX_TYPES:
        raise ValueError(f"types: the limit is {MAX_TYPES} types. Join those that are alike")
    owners: dict[str, str] = {}
    for name, spec in types.items():
        if not _NAME.fullmatch(name):
            raise ValueError(
                f"types.{name}: a type's name starts with a letter, and has up to 40 letters, digits, spaces, _ and -"
            )
        if (key := re.sub(r"[ -]", "_", name.lower())) in GROUP_OF:
            raise ValueError(f"types.{name}: the reader already finds {key!r}. Give your type another name")
        for word in spec.words:
            if (owner := owners.setdefault(" ".join(word.casefold().split()), name)) != name:
                raise ValueError(f"types.{name}: {word!r} is a word of {owner!r} too. An event has one type: keep one")
