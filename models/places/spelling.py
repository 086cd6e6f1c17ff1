"""The keys by which names are looked up, whatever their script, case or grammatical form."""

import re
import unicodedata
from collections.abc import Iterator

_NOT_LETTERS = re.compile(r"[\W_]+")
# Arabic letters that writers use for each other, and the stroke that only lengthens a word.
_ARABIC = str.maketrans({"ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك", "ـ": None})
_HAS_ARABIC = re.compile("[\u0600-\u06ff]")
_OTHER_SPELLING = {"Saint": "St", "St.": "Saint", "St": "Saint", "Fort": "Ft", "Mount": "Mt"}
_KIND = (
    r"city|town|state|province|provincia|província|region|regione|región|district|department|departamento|estado"
    r"|governorate|prefecture|county|municipality|municipio|cant[oó]n|oblast|division|islands?|area"
    r"|مدين[ةه]|محافظ[ةه]|منطق[ةه]|ولاي[ةه]|دول[ةه]|لواء|област[ьи]|кра[йея]|городе?"
)
# Before a name, English needs "of": "City Hall" is not Hall.
_KIND_WORDS = re.compile(
    rf"^(?!(?:city|town|state|islands?|area) (?!of ))(?:{_KIND})(?: of| del?| di| do| da)? | (?:{_KIND})$",
    re.IGNORECASE,
)
_ONLY_A_KIND = re.compile(_KIND)
_PART = (
    r"(?:north|south)[ -]?(?:east|west)?(?:ern)?|(?:east|west)(?:ern)?|[ns][ew]?\.?|[ew]\.?|central|downtown|greater"
    r"|metro|coastal|upstate|the|شمال|جنوب|شرق|غرب|وسط"
)
_PART_WORDS = re.compile(rf"^(?:(?:{_PART}) )+| (?:(?:gulf )?coast|metro|panhandle|suburbs)$", re.IGNORECASE)
_ONLY_A_PART = re.compile(rf"{_PART}|cent(?:re|er|ro)|coast|gulf|bay|lakes|capital|islands?|valley")
# "And", "in", "to" and "so" are written as one word with the name, and "to the" loses a letter.
_ARABIC_PREFIX = re.compile(r"^[وف]?[بل]?")
_CYRILLIC_ENDING = re.compile(r"(?:ои|ом|ая|[аеиуыюя])$")


def name_key(name: str) -> str:
    """Letters and digits only, so that "Port Arthur" meets "#PortArthur", and "São Paulo" "Sao Paulo"."""
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name)
        name = name.translate(_ARABIC) if _HAS_ARABIC.search(name) else name
    return _NOT_LETTERS.sub("", name.casefold())


def own_keys(name: str) -> set[str]:
    """A name's key, and its key with "Saint", "Fort" or "Mount" spelt the other way."""
    first, space, rest = name.partition(" ")
    other = _OTHER_SPELLING.get(first) if space else None
    return {name_key(name), name_key(other + rest)} if other else {name_key(name)}


def without_kind(name: str) -> str:
    """Rieti, of "Provincia di Rieti"."""
    return _KIND_WORDS.sub("", name)


def is_generic(key: str) -> bool:
    """Many countries have a province called North or Coast, which a post seldom means by that word."""
    return bool(_ONLY_A_PART.fullmatch(key))


def likely_keys(written: str) -> Iterator[str]:
    """The keys that a post's words may stand for, the most literal first."""
    name = " ".join(re.sub(r"[#_]", " ", re.sub(r"['’][sS]$", "", written)).split())
    for form in dict.fromkeys([name, *_without_prefix(name)]):
        whole = _PART_WORDS.sub("", form)
        for key in dict.fromkeys(map(name_key, (form, without_kind(form), whole, without_kind(whole)))):
            if _ONLY_A_KIND.fullmatch(key):
                return
            yield key
            if (stem := _CYRILLIC_ENDING.sub("", key)) != key:
                yield from (stem + ending for ending in ("", "а", "я", "ь"))


def _without_prefix(name: str) -> Iterator[str]:
    prefix = _ARABIC_PREFIX.match(name)
    for length in range(1, prefix.end() + 1 if prefix else 0):
        rest = name[length:]
        yield from (rest, f"ا{rest}") if name[length - 1 : length + 1] == "لل" else (rest,)
