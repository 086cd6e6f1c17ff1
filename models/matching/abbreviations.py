"""Spells out the abbreviations that a reference's own events explain, whatever its field."""

import re
from collections.abc import Iterable

from ..graphs.wording import FUNCTION_WORDS
from .lexicon import LONG_FORMS
from .variables import read_event

_BRACKETED = re.compile(r"\s*\((\w{2,8})\)")
# Two capitals are the initials of too many things.
_CAPITALS = re.compile(r"\b([A-Z]{3,8})s?\b")
_WORD = re.compile(r"[^\W_]+")


def without_definitions(text: str) -> str:
    """Drops the bracket of "body mass index (BMI)"."""
    return _BRACKETED.sub(lambda bracket: "" if _long_form(bracket) else bracket[0], text)


class Abbreviations:
    def __init__(self, reference_events: Iterable[str]) -> None:
        self._defined: dict[str, str] = {}
        initials: dict[str, set[str]] = {}
        self._words: set[str] = set()
        for event in reference_events:
            self._defined |= {b[1].lower(): long for b in _BRACKETED.finditer(event) if (long := _long_form(b))}
            self._words.update(_WORD.findall(event))
            name = read_event(event).variable.text
            initials.setdefault(_initials(name.split()), set()).add(name)
        self._initials = {short: min(names) for short, names in initials.items() if len(names) == 1}

    def spell_out(self, text: str) -> str:
        """A word that the reference defines in brackets, or capitals that are the initials of one of its variables."""
        text = _WORD.sub(lambda word: self._defined.get(word[0].lower(), word[0]), without_definitions(text))
        return text if text.isupper() and " " in text else _CAPITALS.sub(self._from_initials, text)

    def _from_initials(self, capitals: re.Match[str]) -> str:
        short = capitals[1].lower()
        return capitals[0] if short in self._words or short in LONG_FORMS else self._initials.get(short, capitals[0])


def _long_form(bracket: re.Match[str]) -> str | None:
    short, words = bracket[1].lower(), _WORD.findall(bracket.string[: bracket.start()].lower())
    for count in range(2, min(len(words), 2 * len(short)) + 1):
        every_initial = "".join(word[0] for word in words[-count:])
        if {short, short.removesuffix("s")} & {every_initial, _initials(words[-count:])}:
            return " ".join(words[-count:])
    return None


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word not in FUNCTION_WORDS)
