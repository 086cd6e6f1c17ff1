"""Finds a house's number with its street, and a flat's number. A street with no house stays: it may be what is shut."""

import re

from .figures import COUNTED, MONTH, ROUTE, YEAR

ADDRESS = "[address]"

_WORDS_BEFORE = 30
_CAPITAL = "[A-ZÀ-ÖØ-Þ]"
_LETTERS = r"[^\W\d_](?:[^\W\d_]|['’-](?=\w)){0,30}+"
_NUMBER = r"(?<![\w$€£/+-])(?<!\d[.,:])#?[1-9]\d{0,5}+"

# Words that no street's name holds: with one of them, the number counts something.
_NO_NAME = (
    rf"(?!{COUNTED}|(?i:a|an|the|and|or|of|on|in|at|to|by|for|from|near|off|via|with|into|onto|over|under|along|across"
    r"|after|before|between|as|is|are|was|were|has|have|had|be|will|can|not|no|so|but|if|it|its|this|that|my|our|your"
    r"|his|her|their|we|you|they|i|up|down|out|all|more|other|(?-i:new)|now|blocks?|blk|lanes?|way|closed|closes?|flood\w{0,3}"
    r"|blocked|damaged|major|different|food|blood|donation|supply|toy|rt|news|below|above|frontage|channel)\b)"
)
_WORD = rf"(?:{_NO_NAME}{_LETTERS}|\d{{1,3}}(?i:st|nd|rd|th)\b|(?:St|Mt|Ft|Dr|Jr|[NSEW])\.)"
_NAME = rf"(?={_CAPITAL}|\d){_WORD}"
_SIDE = r"(?:[NS]\.?[EW]|[NSEW])\b"
_SHORT_KIND = r"(?i:st|ave?|rd|blvd|dr|ln|ct|cir|pkwy|pl|trl|cres)\b"
_PLAIN_KIND = r"(?i:street|avenue|road|boulevard|drive|lane)\b"
# These are everyday words too, so they count only in a name with capitals.
_OTHER_KIND = r"(?=[A-Z])(?i:court|circle|place|way|trail|terrace|parkway|crescent|plaza|square|cove)\b"
_FLAT_NUMBER = rf"(?:[A-Za-z]-?)?\d{{1,5}}+(?:-?[A-Za-z])?\b(?![.,:]\d| {COUNTED})"
_FLAT = rf"(?:\.?,? ?(?:(?i:apt|apartment|unit|suite|ste|flat|lot|room)\.? ?#? ?|# ?){_FLAT_NUMBER})?"

_ENGLISH = re.compile(
    rf"(?:{_NUMBER}-)?+(?:(?<=\d-)\d{{1,5}}+|{_NUMBER})(?:-?[A-D]\b)?+(?: 1/2)? (?:"
    rf"(?:{_NAME} ){{1,4}}(?:{_SHORT_KIND}|{_PLAIN_KIND}|{_OTHER_KIND})"
    rf"|(?:{_WORD} ){{1,3}}{_SHORT_KIND}"
    rf"|(?<=\d{{3}} )(?<!000 )(?:{_WORD} ){{1,3}}{_PLAIN_KIND}"
    # Numbered streets and highways.
    rf"|(?<=\d{{3}} )(?:{_SIDE}\.? )?\d{{1,3}}[A-D]? (?:{_SHORT_KIND}|{_PLAIN_KIND})"
    rf"|(?<=\d{{4}} )(?<!{YEAR} )(?<!000 )(?:{_SIDE}\.? )?(?:{ROUTE}|I|US)[ -]\d{{1,4}}\b"
    # A shorter number before a freeway's name is the freeway's own.
    rf"|(?<=\d{{4}} )(?<!{YEAR} )(?:{_NAME} ){{1,3}}(?:Freeway|Fwy|Expressway|Expy|Loop)\b"
    # With no word for a street: "801 N Main", "Avenue B", or a name before a flat or a ZIP code.
    rf"|(?<=\d{{3}} )(?:[NSEW]\.? (?!Lp\b|Loop\b){_NAME}|(?:Avenue|Ave\.?) [A-Z]\b|Broadway\b)"
    rf"|(?<=\d{{3}} )(?<!{YEAR} ){_NAME}(?: {_NAME})?"
    rf"(?=,? (?i:apt\b)|,? {_NAME}(?: {_NAME})?,? (?:[A-Z][A-Za-z]\.?,? )?\d{{5}}\b(?! {COUNTED}))"
    rf")(?! (?i:closures?|closings?|crews?|bridges|signs|lights|projects|workers)\b)(?:\.? {_SIDE})?{_FLAT}"
)
_NO_HOUSE = re.compile(rf"\b(?:{ROUTE}|{MONTH}|US|(?i:cat|category|magnitude|top|channel))\.? $")
_ANNOUNCED = re.compile(
    rf"((?i:\baddress(?: is|:)?|\b(?:lives?|living|located|trapped|stuck|stranded) at) )"
    rf"{_NUMBER}(?<=\d{{3}}) {_WORD}(?: {_NAME})?{_FLAT}"
)

_PARTICLES = r"(?:(?i:de|del|della|delle|dei|degli|di|da|das|do|dos|du|des|la|las|le|les|los|el) |[dl]['’]){0,2}"
_PROPER = rf"(?={_CAPITAL}){_NO_NAME}(?!{ROUTE}\b)(?:[^\W\d_]{{1,4}}\.(?= ?{_CAPITAL})|{_LETTERS})"
_LATIN_NAME = rf"(?:\d{{1,2}} (?:de )?)?(?:{_PARTICLES}{_PROPER} ?){{1,4}}"
_HOUSE = rf"(?!{YEAR}\b)\d{{1,5}}+(?:[-/]\d{{1,3}})?(?:/?[A-Za-z])?\b(?![.,:]\d|%| (?:{COUNTED}|de \w{{3,10}} de))"
_SIGN = r"(?:#|(?i:n[º°o.]\.?|n[uú]mero|num\.?)) ?"
_LATIN_KIND = (
    r"(?i:calle|avenida|avda|av|carrera|cra|paseo|pasaje|calzada|jirón|camino|viale|piazza|piazzale|corso|vicolo"
    r"|rua|travessa|alameda|praça)\b\.? "
)
_NUMBER_LAST = re.compile(
    rf"\b(?:{_LATIN_KIND}(?:{_LATIN_NAME},? ?(?:{_SIGN})?|(?:[^\W_]{{1,20}} ){{1,4}}{_SIGN})"
    rf"|(?i:calle|rua) (?:{_PARTICLES}{_NO_NAME}{_LETTERS} ?){{1,2}},? ?"
    # In English "via" names a source, so it needs an Italian preposition before it or an Italian ending after it.
    rf"|(?:(?<=\bin )|(?<=\bdi ))(?i:via) (?:{_PARTICLES}{_NO_NAME}{_LETTERS} ?){{1,3}},? ?(?:{_SIGN})?"
    rf"|(?i:via) {_LATIN_NAME}(?:(?<=[aeioà])|(?<=[aeioà] )),? ?(?:{_SIGN})?"
    rf"|(?:{_CAPITAL}[\w-]{{1,30}}er )?(?:[\w-]{{0,30}}(?i:stra(?:ß|ss)e)|[\w-]{{3,30}}str\.|Str\."
    rf"|{_CAPITAL}[\w-]{{2,30}}(?i:weg|platz|allee|gasse|damm|ufer)|(?<=er )(?:Weg|Platz|Allee)) ?"
    rf")(?<!\d){_HOUSE}"
)
_FRENCH = re.compile(
    rf"{_NUMBER}(?: ?(?:bis|ter))?,? (?:(?i:rue|impasse|allée|chemin|quai) {_PARTICLES}{_NO_NAME}{_LETTERS}"
    rf"|(?:avenue|av\.|boulevard|boul\.|bd|place|route) {_PARTICLES}{_PROPER}"
    rf"|(?:Avenue|Boulevard|Place) (?=d){_PARTICLES}{_PROPER})(?: {_PARTICLES}{_PROPER}){{0,2}}"
)
_FLAT_ALONE = re.compile(
    rf"\b(?i:apt|apto|apartment|apartamento|appartement|appt|depto|dpto|wohnung|p\.? ?o\.? box)\.? ?(?:{_SIGN})?"
    rf"{_FLAT_NUMBER}"
)


def without_street_addresses(text: str) -> str:
    text = _ENGLISH.sub(_unless_no_house, _FRENCH.sub(_unless_no_house, text))
    text = _NUMBER_LAST.sub(ADDRESS, _ANNOUNCED.sub(rf"\1{ADDRESS}", text))
    return _FLAT_ALONE.sub(ADDRESS, text)


def _unless_no_house(found: re.Match[str]) -> str:
    start = found.start()
    return found[0] if _NO_HOUSE.search(found.string[max(0, start - _WORDS_BEFORE) : start]) else ADDRESS
