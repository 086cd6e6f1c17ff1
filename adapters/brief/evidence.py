"""Chooses the posts that best support a claim, and makes them fit to pass on."""

import html
import re
from collections.abc import Container, Iterable, Sequence
from datetime import datetime, timedelta
from functools import cache, cached_property
from itertools import islice

from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from ...models.addresses import LINK
from ...models.masking import masked
from ...models.tweets.place_labels import place_label
from . import wording
from .content import Citation
from .findings import Findings, Post

# Of a claim's posts, only the most probable are weighed.
_WEIGHED = 60
_QUOTE_LENGTH = 150
# A post with less support is not quoted, and gives no thing or place.
_STRONG = 0.75
_NUMBERED = re.compile(r"\b[A-Z][A-Za-z]*-\d|\b[A-Z][A-Za-z]* ?\d{1,4}\b(?![,.]\d)")
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\x7f/]+[^\s\x00-\x1f\x7f]*", re.I)
_CLUTTER = re.compile(rf"(?:(?:\bvia|@) )?(?:{LINK})|\bhttps?:?/?…|^(?:RT @\w+:? ?)+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_UNFIT = re.compile(
    r"\b(?:lol+|lmf?ao+|rofl|(?:ha|ja|he){2,}h?|jk|smh|wtf|omg|af|tf|ass|damn\w*|\w*fuck\w*|\w*shit\w*|bitch\w*|nigg\w+)\b"
    r"|[😂🤣😅😆😜😝🙃🙄😏💀]",
    re.I,
)
# Signs that a post asks, supposes, chats or appeals, and what each takes off its probability.
_DOUBTS = (
    (_UNFIT, 0.6),
    (re.compile(r"[?¿؟]"), 0.3),
    (re.compile(r"\b(?:if|would|could|might|may|hope\w*|wish|imagine|unless|in case|rumou?rs?)\b", re.I), 0.2),
    (re.compile(r"\b(?:pray\w*|thoughts|donat\w+|thank\w*|please|pls|plz|send help)\b", re.I), 0.1),
    (re.compile(r"\b(?:I|me|my|our|you|your|u)\b(?![- ]?\d)", re.I), 0.08),
    (re.compile(r"^@|!!"), 0.05),
    (re.compile(r"(?:…|\.\.\.)\s*$"), 0.03),
)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class Evidence:
    def __init__(self, findings: Findings, unmasked: bool) -> None:
        self.findings, self._unmasked = findings, unmasked
        first, last = findings.first_post, findings.last_post
        self._needs_year = bool(first and last and last - first > timedelta(days=300))

    def day(self, moment: datetime) -> str:
        return wording.day(moment, self._needs_year)

    def minute(self, moment: datetime) -> str:
        return wording.minute(moment, self._needs_year)

    def ranked(self, posts: Iterable[Post]) -> list[Post]:
        """The best support first."""
        return sorted(islice(posts, _WEIGHED), key=self.support, reverse=True)

    def support(self, post: Post) -> float:
        prose = _prose(post.text)
        recalls = post.posted_at and any(int(year) < post.posted_at.year for year in _YEAR.findall(prose))
        return (
            post.probability
            + 0.04 * bool(post.thing)
            + 0.08 * bool(post.figure or self.names_its_thing(post))
            + 0.05 * bool(post.site or post.place_kind in ("town", "county"))
            - 0.1 * (len(prose) < 40)
            - 0.03 * (len(prose) > _QUOTE_LENGTH)
            - 0.05 * (post.language not in ("en", None))
            - 0.2 * bool(recalls)
            - sum(cost for sign, cost in _DOUBTS if sign.search(prose))
        )

    def is_serious(self, post: Post) -> bool:
        """A joke, a curse or a question is cited only where a count has nothing better behind it, and never quoted."""
        prose = _prose(post.text)
        return not _UNFIT.search(prose) and not re.search(r"[?؟](?:\W|[#@]\w+)*$", prose)

    def is_strong(self, post: Post) -> bool:
        return self.is_serious(post) and self.support(post) >= _STRONG

    def names_its_thing(self, post: Post) -> bool:
        """Headlines and first words have capitals too, and a town's name makes "Katy schools" no named thing."""
        thing = post.thing or ""
        capitals = [word.lower() for word in _WORD.findall(thing) if word[0].isupper()]
        if not capitals or post.language not in ("en", None):
            return len(capitals) > 1 or bool(_NUMBERED.search(thing))
        if _NUMBERED.search(thing) or any(
            word not in _english() and word not in self._place_words for word in capitals
        ):
            return True
        words = [word for word in post.text.split() if word.isalpha()]
        is_headline = 2 * sum(word[0].isupper() for word in words) > len(words)
        return len(capitals) > 1 and not is_headline and not self._place_words.issuperset(capitals)

    @cached_property
    def _place_words(self) -> set[str]:
        places = {post.place for posts in self.findings.reports.values() for post in posts if post.place}
        return {word.lower() for place in places for word in _WORD.findall(place_label(place))}

    def place(self, name: str) -> str:
        """The heading names the region, so its towns need not repeat it."""
        town, _, area = (label := place_label(name)).rpartition(", ")
        is_home = any(area in place_label(part["place"]).split(", ") for part in self.findings.region[:1])
        return wording.shortened(town if town and is_home else label)

    def shown(self, text: str) -> str:
        prose = _prose(text)
        return prose if self._unmasked else masked(prose)

    def may_show(self, words: str, post: Post) -> bool:
        """By itself, a piece of a handle, a number or an address would get past the mask, and a piece of a road's
        name can be masked as an address."""
        prose = _prose(words)
        return bool(prose) and prose == self.shown(words) and prose in self.shown(post.text)

    def cite(self, post: Post, claim: str) -> Citation:
        url = post.url if post.url and _WEB_ADDRESS.fullmatch(post.url) else None
        when = self.minute(post.posted_at) if post.posted_at else "undated"
        return Citation(self.findings.corpus, post.tweet_id, claim, self.shown(post.text), when, url)

    def quote(self, post: Post) -> str:
        """A long post is cut around the word that names the event."""
        text = self.shown(post.text)
        text = re.sub(r"(?: #\w+){2,}$", "", text) if len(text) <= 1000 else text
        if len(text) <= _QUOTE_LENGTH:
            return text
        start = max(0, min(text.find(post.trigger or "") - 2 * _QUOTE_LENGTH // 3, len(text) - _QUOTE_LENGTH))
        words = text[start : start + _QUOTE_LENGTH].split(" ")
        is_cut = start + _QUOTE_LENGTH < len(text)
        whole = words[bool(start) : len(words) - is_cut] or words
        return "…" * bool(start) + " ".join(whole) + "…" * is_cut


def differing(posts: Sequence[Post]) -> list[Post]:
    """Leaves out each post that has the author, the thing or most of the words of one before it."""
    kept: list[tuple[Post, set[str]]] = []
    for post in posts:
        words = set(_WORD.findall(_prose(post.text).lower()))
        if not any(
            (post.author and post.author == other.author)
            or (post.thing and post.thing.lower() == (other.thing or "").lower())
            or 2 * len(words & theirs) > min(len(words), len(theirs))
            for other, theirs in kept
        ):
            kept.append((post, words))
    return [post for post, _ in kept]


@cache
def _english() -> Container[str]:
    return DefaultDictionaryFactory().get_dictionary("en")


def _prose(text: str) -> str:
    return wording.one_line(_CLUTTER.sub(" ", html.unescape(text)))
