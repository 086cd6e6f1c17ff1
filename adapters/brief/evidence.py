"""Chooses the posts that best support a claim, and makes them fit to pass on."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain, islice

from ...models.addresses import LINK
from ...models.masking import masked
from . import wording
from .content import Citation
from .findings import Findings, Post

# Of a claim's posts, only the most probable are weighed.
_WEIGHED = 60
_QUOTE_LENGTH = 150
_VOCABULARY_POSTS = 5000
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\x7f/]+[^\s\x00-\x1f\x7f]*", re.I)
_CLUTTER = re.compile(rf"{LINK}|\bhttps?:?/?…|^(?:RT @\w+:? ?)+")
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
    (re.compile(r"\b(?:pray\w*|thoughts|donat\w+|thank\w*)\b", re.I), 0.1),
    (re.compile(r"\b(?:I|me|my|you|your|u)\b(?![- ]?\d)"), 0.08),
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
            + 0.08 * bool(post.figure or (post.thing and self.is_name(post.thing)))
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

    def is_name(self, thing: str) -> bool:
        """Headlines have capitals too, so a name has a word that the posts do not write without one, or a number."""
        words = _WORD.findall(thing)
        is_numbered = bool(re.search(r"\b[A-Z][A-Za-z]*[ -]?\d", thing))
        return is_numbered or any(word[0].isupper() and word.lower() not in self._common_words for word in words)

    @cached_property
    def _common_words(self) -> set[str]:
        posts = islice(chain.from_iterable(self.findings.reports.values()), _VOCABULARY_POSTS)
        words = Counter(word for post in posts for word in _WORD.findall(post.text))
        return {word for word, uses in words.items() if word.islower() and 4 * uses >= words[word.capitalize()]}

    def shown(self, text: str) -> str:
        prose = _prose(text)
        return prose if self._unmasked else masked(prose)

    def may_show(self, words: str, post: Post) -> bool:
        """By itself, a piece of a handle, a number or an address would get past the mask."""
        return bool(_prose(words)) and _prose(words) in self.shown(post.text)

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


def _prose(text: str) -> str:
    return wording.one_line(_CLUTTER.sub(" ", html.unescape(text)))
