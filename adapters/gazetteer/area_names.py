"""What countries and their divisions are called in other languages, and for short."""

import gettext
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pycountry
from rapidfuzz import fuzz, process

from ...models.places.spelling import name_key, without_kind

_LANGUAGES = "ar bn de el en es fa fr he hi id it ja ko ne nl pl pt pt_BR ro ru th tl tr uk ur vi zh_CN zh_TW"
_COUNTRIES = {
    "US": ("US", "USA", "America", "EEUU", "EUA", "США"),
    "GB": ("UK", "Britain", "Great Britain"),
    "AE": ("UAE", "الإمارات"),
    "CD": ("DRC", "DR Congo"),
    "CZ": ("Czech Republic",),
    "MM": ("Burma",),
    "NL": ("Netherlands", "Holland"),
    "NZ": ("NZ",),
    "PH": ("PH", "Pilipinas"),
    "PS": ("Palestine",),
    "RU": ("Россия", "Rusia", "Russie", "Russland", "روسيا"),
    "TR": ("Turkey", "Türkiye"),
    "VI": ("USVI", "Virgin Islands"),
}
PRESS_NAMES = {
    "AL": "Ala", "AZ": "Ariz", "AR": "Ark", "CA": "Calif", "CO": "Colo", "CT": "Conn", "FL": "Fla", "IL": "Ill",
    "KS": "Kan", "MA": "Mass", "MI": "Mich", "MN": "Minn", "MS": "Miss", "NE": "Neb", "NV": "Nev", "OK": "Okla",
    "OR": "Ore", "TN": "Tenn", "TX": "Tex", "WA": "Wash", "WI": "Wis", "WY": "Wyo",
}  # fmt: skip
# Where people write a state's code after a town's name.
_USES_CODES = ("AU", "BR", "CA", "IN")
_ALIKE = 70


class AreaNames:
    def __init__(self, states: Iterable[tuple[str, str]]) -> None:
        """`states` has the country's code and the English name of each."""
        self._country_words = _translations("iso3166-1")
        words = _translations("iso3166-2")
        self._divisions: dict[tuple[str, str], set[str]] = defaultdict(set)
        english = {(country, _bare_key(name)) for country, name in states}
        unmatched: dict[str, list[str]] = defaultdict(list)
        subdivisions: Any = pycountry.subdivisions
        for division in subdivisions:
            written = {division.name, *(language.gettext(division.name) for language in words)}
            names = {part for name in written for part in re.split(r" [\[(]|[\])]", name.partition(",")[0]) if part}
            keys = {name_key(form) for name in names for form in (name, without_kind(name))}
            country, _, code = division.code.partition("-")
            for key in keys:
                self._divisions[country, key] |= keys | ({code} if country in _USES_CODES else set())
            if not division.parent_code and english.isdisjoint((country, key) for key in keys):
                unmatched[country] += sorted(keys)
        # ISO lacks some English names, such as Lombardy for Lombardia.
        for country, key in english - self._divisions.keys():
            alike = [other for other in unmatched[country] if other[:1] == key[:1]]
            if match := process.extractOne(key, alike, scorer=fuzz.ratio, score_cutoff=_ALIKE):
                self._divisions[country, key] = self._divisions[country, match[0]]

    def of_country(self, code: str) -> set[str]:
        """As keys."""
        country = pycountry.countries.get(alpha_2=code)
        names = {getattr(country, field, "") for field in ("name", "common_name", "official_name")} - {""}
        translated = {language.gettext(name) for language in self._country_words for name in names}
        return set(map(name_key, {*names, *translated, *_COUNTRIES.get(code, ())}))

    def of_division(self, country: str, name: str) -> set[str]:
        """The keys of the division of ISO 3166-2 that has this name in some language."""
        return self._divisions.get((country, _bare_key(name)), set())


def _bare_key(name: str) -> str:
    return name_key(without_kind(name.removeprefix("The ")))


def _translations(domain: str) -> list[gettext.NullTranslations]:
    return [gettext.translation(domain, pycountry.LOCALES_DIR, [code], fallback=True) for code in _LANGUAGES.split()]
