"""Groups triggers into event types: "flooded", "#flood" and "#HoustonFlood" are all flooding."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import simplemma
from rapidfuzz import fuzz, process

from .type_names import TYPE_NAMES

# Loose about "hurricane", which hashtags often misspell.
_STORM = r"hurr?[ia]?[ck]ai?ne?|typhoon|cyclone|(?:tropical ?|super)?storm"
_ABOUT_A_NAME = re.compile(rf"(?P<before>{_STORM})?(?P<name>.*?)(?P<after>{_STORM})?")
_NEXT_WORD = re.compile(r" #?([^\W\d_]+)")
# Bare "storm" is left out: what follows it is more often a day or a place than a name.
_TITLED = re.compile(
    r"(Hurricane|Typhoon|Cyclone|Tropical ?Storm|Superstorm) ?#?([A-Z][a-z]{2,})(?![a-z])"
    r"|#(hurricane|typhoon|cyclone)([a-z]{3,})"
)
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PHRASES_AS_TAGS = {phrase.replace(" ", ""): name for phrase, name in TYPE_NAMES.items() if " " in phrase}

# A bare "hurricane" means the storm that this share of the texts names, if no other comes near.
_MAIN_STORM_SHARE = 0.05
_MAIN_STORM_LEAD = 3
# "Hurricane Houston" names no storm: the word is hardly ever used that way.
_TITLED_SHARE = 0.1
# Famous storms whose names the dictionary takes for ordinary words.
_ORDINARY_NAMES = {"sandy"}
_MISSPELLING_RATIO = 82
# Shorter words, but for "fire", turn up in hashtags by chance: "rain" in "#Bahrain".
_SHORTEST_PART = 5


class EventTyper:
    """Knows one corpus's storms, so that "Hurricane", "Harvey" and "#HurricaneHarvey" are one type."""

    def __init__(self, texts: Sequence[str], storms: Collection[str], titles: Mapping[str, str]) -> None:
        """`texts` may be a part of the corpus. `storms` are its `storm_names`, and `titles` its `commonest_titles`."""
        self._storms = _own_storms(texts, storms)
        self._titles = self._storm_titles(texts, titles)
        named = Counter(storm for text in texts for storm in self._storms_in(text))
        (main, most), (_, second) = [*named.most_common(2), (None, 0), (None, 0)][:2]
        self._main = main if most >= max(_MAIN_STORM_SHARE * len(texts), _MAIN_STORM_LEAD * second) else None
        self._parsed: dict[str, tuple[str, bool]] = {}

    def type_of(self, text: str, start: int, end: int) -> str:
        """The type of the event whose trigger is `text[start:end]`."""
        trigger = text[start:end]
        if trigger not in self._parsed:
            self._parsed[trigger] = self._parse(trigger)
        name, is_unnamed_storm = self._parsed[trigger]
        storm = self._storm_meant(name, text, end) if is_unnamed_storm else None
        return self._titles[storm] if storm else name

    def _parse(self, trigger: str) -> tuple[str, bool]:
        words = _WORD.findall(_CAMEL_HUMP.sub(" ", re.sub(r"['’]s\b", "", trigger)).casefold())
        if not words:
            return trigger.strip() or trigger, False
        parts = _ABOUT_A_NAME.fullmatch("".join(words))
        assert parts
        storm_word = parts["before"] or parts["after"]
        if not parts["name"]:
            return "hurricane" if storm_word.startswith("hur") else TYPE_NAMES.get(storm_word, "storm"), True
        if storm := self._storm_named(parts["name"], may_be_misspelt=bool(storm_word)):
            return self._titles[storm], False
        return _type_of_words(words), False

    def _storm_meant(self, kind: str, text: str, end: int) -> str | None:
        following = _NEXT_WORD.match(text, end)
        if following and (storm := self._storm_named(following[1].casefold(), may_be_misspelt=False)):
            return storm
        named = self._storms_in(text)
        storm = named[0] if len(named) == 1 else self._main
        # A "typhoon" in tweets about a hurricane is another one.
        return storm if storm and (kind == "storm" or self._titles[storm].lower().startswith(kind)) else None

    def _storm_named(self, name: str, may_be_misspelt: bool) -> str | None:
        for form in (name, name.removesuffix("s")):
            if form in self._titles:
                return form
        return _misspelling_of(name, self._storms) if may_be_misspelt else None

    def _storms_in(self, text: str) -> list[str]:
        lowered = text.casefold()
        return [storm for storm in self._storms if storm in lowered and _names(storm).search(lowered)]

    def _storm_titles(self, texts: Sequence[str], titles: Mapping[str, str]) -> dict[str, str]:
        """The corpus's storms, and those that the texts only recall."""
        uses = Counter(word for text in texts for word in _WORD.findall(text.casefold()))
        recalled = [
            name
            for (name, _), count in titled_storms(texts).items()
            if count >= _TITLED_SHARE * uses[name] and self._is_another_storm(name)
        ]
        return {name: f"{titles.get(name, 'Storm')} {name.title()}" for name in (*self._storms, *recalled)}

    def _is_another_storm(self, name: str) -> bool:
        is_own = _misspelling_of(name, self._storms) or any(storm in name for storm in self._storms)
        return not is_own and may_name_a_storm(name)


def titled_storms(texts: Sequence[str]) -> Counter[tuple[str, str]]:
    """How often each name has each title: ("harvey", "Tropical Storm")."""
    return Counter(
        ((name or tagged).lower(), _CAMEL_HUMP.sub(" ", title or tag).title())
        for text in texts
        for title, name, tag, tagged in _TITLED.findall(text)
    )


def commonest_titles(titled: Mapping[tuple[str, str], int]) -> dict[str, str]:
    return dict(sorted(titled, key=lambda storm: (titled[storm], storm)))


def may_name_a_storm(name: str) -> bool:
    if name in TYPE_NAMES or _type_within(name):
        return False
    is_word = simplemma.is_known(name, "en") and not simplemma.lemmatize(name, "en").istitle()
    return not is_word or name in _ORDINARY_NAMES


def _own_storms(texts: Sequence[str], names: Collection[str]) -> list[str]:
    """The storms' names, less their popular misspellings."""
    lowered = "\n".join(texts).casefold()
    storms: list[str] = []
    for name in sorted(names, key=lambda name: (-lowered.count(name), name)):
        if not _misspelling_of(name, storms):
            storms.append(name)
    return storms


def _misspelling_of(name: str, storms: Sequence[str]) -> str | None:
    nearest = process.extractOne(name, storms, scorer=fuzz.ratio, score_cutoff=_MISSPELLING_RATIO)
    return nearest[0] if nearest else None


@lru_cache
def _names(storm: str) -> re.Pattern[str]:
    """Finds "ian" in "#HurricaneIan", and not in "politician"."""
    return re.compile(rf"(?:\b|{_STORM}){storm}")


def _type_of_words(words: list[str]) -> str:
    lemmas = [simplemma.lemmatize(word, "en").casefold() for word in words]
    # In English the head comes last: "flood damage" is damage.
    from_the_end = chain(*zip(words[::-1], lemmas[::-1], strict=True))
    for phrase in (" ".join(words), " ".join(lemmas), *from_the_end):
        if name := TYPE_NAMES.get(phrase) or _PHRASES_AS_TAGS.get(phrase):
            return name
    return (len(words) == 1 and _type_within(words[0])) or " ".join(lemmas)


def _type_within(tag: str) -> str | None:
    """The type that ends or starts a hashtag of words run together: "texasflood", but not "research"."""
    if simplemma.is_known(tag, "en"):
        return None
    if tag.endswith("fire"):
        return TYPE_NAMES["fire"]
    ends = [tag[i:] for i in range(2, len(tag) - _SHORTEST_PART + 1)]
    starts = [tag[:i] for i in range(len(tag) - 2, _SHORTEST_PART - 1, -1)]
    return next((TYPE_NAMES[part] for part in (*ends, *starts) if part in TYPE_NAMES), None)
