"""Algorithm 1's patterns: the words of a raw tweet that name events."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ..addresses import LINK_OR_HANDLE
from ..classifiers.corpus import Span
from .lexicon import LEXICON, Entry

MAX_EVENTS = 6

_STORM_WORDS = ("hurricane", "typhoon", "cyclone", "storm")
_NAMED_STORM = re.compile(rf"(?i:{'|'.join(_STORM_WORDS)}) ?#?([A-Z][a-z]{{2,}})\b")
# Loose about "hurricane", which hashtags often misspell.
_STORM_PREFIX = re.compile(r"^(?:hurr?icane?|typhoon|cyclone|(?:tropical|super)?storm)")
# "#HoustonFlood", "#NapaQuake".
_HAZARD_TAG = re.compile(r"\w{2,}?(?P<hazard>flood(?:s|ing)?|quake|wildfires?|mudslides?|landslides?)")
# Capitalised words that follow "Hurricane" or "Storm" and are not its name.
_NOT_NAMES = {"center", "centre", "season", "watch", "force", "update", "victims", "prediction", "team"}
_MIN_NAME_SHARE = 0.005

_TOKEN = re.compile(rf"(?P<skip>{LINK_OR_HANDLE})|(?P<tag>#)?(?P<word>\w+(?:-up\b)?)")
# After one of these, a hashtag is part of the sentence even at its end: "flooded by #Harvey".
_LEADS_ON = {"by", "from", "of", "to", "in", "for", "after", "during", "with", "the", "about", "on", "as"}
# Before one of these, a word describes people or things and reports no event: "fire department".
_DESCRIBED = {"department", "dept", "station", "truck", "trucks", "chief", "insurance", "center", "season"}
_LONGEST_PHRASE = max(len(form.split()) for form in LEXICON)


def storm_names(texts: Sequence[str]) -> frozenset[str]:
    """The names, in lower case, of a corpus's storms: "harvey" where many say "Hurricane Harvey"."""
    return common_storms(storm_mentions(texts), len(texts))


def storm_mentions(texts: Sequence[str]) -> Counter[str]:
    return Counter(name.lower() for text in texts for name in sorted(set(_NAMED_STORM.findall(text))))


def common_storms(counts: Mapping[str, int], texts: int) -> frozenset[str]:
    least = max(2, _MIN_NAME_SHARE * texts)
    common = {name for name, count in counts.items() if count >= least}
    return frozenset(common - LEXICON.keys() - _NOT_NAMES)


def find_triggers(text: str, storms: Collection[str] = ()) -> list[Span]:
    """Each event's first mention, in the text's order. `storms` are the names that stand for a storm."""
    tokens = _message_tokens(text)
    words = [token["word"].lower() for token in tokens]
    found: dict[str, tuple[int, Span]] = {}
    position = 0
    while position < len(tokens):
        entry, length = _entry_at(words, position, storms)
        first, last = tokens[position], tokens[position + length - 1]
        position += length
        if entry and not (position < len(words) and _describes(words[position - 1], words[position])):
            found.setdefault(entry.event, (entry.rank, (first.start("word"), last.end())))
    kept = sorted(found.values(), key=lambda ranked: ranked[0])[:MAX_EVENTS]
    return sorted(span for _, span in kept)


def _message_tokens(text: str) -> list[re.Match[str]]:
    """The words, less links, handles and the hashtags that trail the message."""
    tokens = [token for token in _TOKEN.finditer(text) if not token["skip"]]
    end = len(tokens)
    while end and tokens[end - 1]["tag"]:
        end -= 1
    if end and tokens[end - 1]["word"].lower() in _LEADS_ON:
        end += 1
    return tokens[:end]


def _entry_at(words: list[str], position: int, storms: Collection[str]) -> tuple[Entry | None, int]:
    """The event that starts at a word, if any, and how many words name it."""
    for length in range(min(_LONGEST_PHRASE, len(words) - position), 1, -1):
        if entry := LEXICON.get(" ".join(words[position : position + length])):
            return entry, length
    word = words[position]
    following = words[position + 1] if position + 1 < len(words) else ""
    # "Hurricane Harvey", "Harvey" and "#HurricaneHarvey" are one event.
    name = following if word in _STORM_WORDS and following in storms else _STORM_PREFIX.sub("", word)
    if name in storms:
        return Entry(name, rank=0), 1
    if compound := _HAZARD_TAG.fullmatch(word):
        return LEXICON[compound["hazard"]], 1
    return LEXICON.get(word), 1


def _describes(word: str, following: str) -> bool:
    return following in _DESCRIBED or (word, following) == ("close", "to")
