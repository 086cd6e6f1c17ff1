"""EventStoryLine v0.9 (Caselli and Vossen) as a labelled corpus, one sentence to a record."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import polars as pl

from ...data_contracts.errors import InputError
from ...data_contracts.tables.tweets import TWEETS
from ..lake.user_files import UserFile
from .archives import archived_files, is_archive
from .reading import Rejection, Tally
from .scan.files import unreadable
from .spacing import written_out
from .tweets.days import DAY_TWEETS
from .tweets.labels import LABELLED_EVENTS, LABELLED_LINKS, MAX_EVENTS
from .tweets.origins import ORIGINS, ORIGINS_FILE, UNDATED

MAX_FILE_BYTES = 16_000_000

# The folders tell v0.9 from the later versions and from the other kinds of gold file beside it.
_DOCUMENT = re.compile(r"(?:^|/)annotated_data/v0\.9/\d+/(\d+)_(\d+)ecbplus\.xml\.xml$")
_GOLD = re.compile(r"(?:^|/)evaluation_format/full_corpus/v0\.9/event_mentions_extended/\d+/(\d+)_(\d+)ecbplus\.tab$")
# Which of a gold line's events are the cause and the effect. Both ways round where the annotators gave no direction.
_DIRECTIONS = {"PRECONDITION": [(0, 1)], "FALLING_ACTION": [(1, 0)], "null": [(0, 1), (1, 0)]}


@dataclass(frozen=True)
class _File:
    name: str
    content: bytes


@dataclass
class _Sentence:
    """An event's label is its tokens' ids, as the gold files give it: 65_66."""

    tokens: dict[str, str] = field(default_factory=dict)
    events: set[str] = field(default_factory=set)
    links: set[tuple[str, str]] = field(default_factory=set)


def is_storyline(paths: Sequence[Path]) -> bool:
    """Goes by names alone. No other corpus is read from a .tar.gz archive."""
    return any(is_archive(path) or is_storyline_file(path.as_posix()) for path in paths)


def is_storyline_file(name: str) -> bool:
    return bool(_DOCUMENT.search(name) or _GOLD.search(name))


def ingest_storyline(files: Sequence[UserFile], folder: Path) -> None:
    """Writes what `merge_tweets` does, `topics`, `origins` and an account of its rows. A kept sentence has an event."""
    tally = Tally()
    documents, gold = _documents_and_gold([file.path for file in files])
    if changed := [file for file in files if not file.is_unchanged()]:
        raise changed[0].rewritten()
    events, links, topics, origins = [], [], [], []
    for (topic, number), document in sorted(documents.items()):
        for place, sentence in _labelled_sentences(document, gold.pop((topic, number), None), tally):
            tweet_id = f"{topic}_{number}_{place}"
            text, spans = _text_and_spans(sentence)
            tally.rows.append((tweet_id, text, None, None, None, None, None, False, True))
            events.extend((tweet_id, label, text[start:end], start, end, *[None] * 5) for start, end, label in spans)
            links.extend((tweet_id, *link) for link in sorted(sentence.links))
            topics.append((tweet_id, str(topic)))
            origins.append((tweet_id, UNDATED, None, None, None, document.name))
    for _, file in sorted(gold.items()):
        tally.rejections.append(Rejection(file.name, None, "these links' document is not in annotated_data", ""))
    tally.reading(DAY_TWEETS).write(folder, TWEETS.name)
    pl.DataFrame(origins, ORIGINS, orient="row").write_parquet(folder / f"{ORIGINS_FILE}.parquet")
    pl.DataFrame(events, LABELLED_EVENTS, orient="row").write_parquet(folder / "labelled_events.parquet")
    pl.DataFrame(links, LABELLED_LINKS, orient="row").write_parquet(folder / "labelled_links.parquet")
    schema = {"tweet_id": pl.String, "topic": pl.String}
    pl.DataFrame(topics, schema, orient="row").write_parquet(folder / "topics.parquet")


def _documents_and_gold(paths: Sequence[Path]) -> tuple[dict[tuple[int, int], _File], ...]:
    """Each by its topic and its number."""
    found: dict[re.Pattern[str], dict[tuple[int, int], _File]] = {_DOCUMENT: {}, _GOLD: {}}
    for name, content in _files(paths):
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{name}: the limit for a document is {MAX_FILE_BYTES / 1e6:g} MB. Leave this one out.")
        for kind, files in found.items():
            if match := kind.search(name):
                file = _File(PurePosixPath(name).name, content)
                if files.setdefault((int(match[1]), int(match[2])), file).content != content:
                    raise InputError(f"{name}: the corpus has another, different file of this name. Keep one of them.")
    if not all(found.values()):
        raise InputError(
            f"{paths[0] if len(paths) == 1 else os.path.commonpath(paths)}: EventStoryLine needs its documents in "
            "annotated_data/v0.9 and its links in evaluation_format/full_corpus/v0.9, and they are not both here. "
            "`knockon fetch eventstoryline` gets them. If this is an archive of tweets, unpack it."
        )
    return tuple(found.values())


def _files(paths: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    matches = (_DOCUMENT.search(path.as_posix()) or _GOLD.search(path.as_posix()) for path in paths)
    roots = {Path(match.string[: match.start()]) for match in matches if match}
    for path in paths:
        if is_storyline_file(path.as_posix()):
            try:
                with path.open("rb") as file:
                    yield path.as_posix(), file.read(MAX_FILE_BYTES + 1)
            except OSError as error:
                raise unreadable(path, error) from error
        elif is_archive(path):
            yield from archived_files(path, is_storyline_file)
        # The corpus's own folder also holds its licence, notes and other versions.
        elif roots.isdisjoint(path.parents):
            raise InputError(f"{path}: EventStoryLine cannot share a corpus with other files. Give each its own.")


def _labelled_sentences(document: _File, gold: _File | None, tally: Tally) -> Iterator[tuple[str, _Sentence]]:
    try:
        root = ElementTree.fromstring(document.content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raw = document.content.decode(errors="replace")
        tally.rejections.append(Rejection(document.name, None, f"the document is not XML ({error})", raw))
        return
    sentences: dict[str, _Sentence] = defaultdict(_Sentence)
    sentence_of: dict[str | None, _Sentence] = {}
    for token in root.iter("token"):
        t_id, place, text = token.get("t_id"), token.get("sentence"), (token.text or "").strip()
        if t_id and place and text:
            sentences[place].tokens[t_id] = text
            sentence_of[t_id] = sentences[place]
        else:
            _reject(tally, document, "a token needs a t_id, a sentence and a text", token)
    events: dict[str, _Sentence] = {}
    for markable in root.iterfind("Markables/*"):
        anchors = [anchor.get("t_id", "") for anchor in markable.iter("token_anchor")]
        # A markable with no tokens stands for a group of mentions.
        if anchors and markable.tag.startswith(("ACTION_", "NEG_ACTION_")):
            sentence = sentence_of.get(anchors[0])
            if sentence and all(t_id in sentence.tokens for t_id in anchors):
                sentence.events.add("_".join(anchors))
                events["_".join(anchors)] = sentence
            else:
                _reject(tally, document, "an event's tokens must all be in one of the document's sentences", markable)
    if gold:
        _add_links(gold, events, tally)
    for place, sentence in sentences.items():
        if len(sentence.events) > MAX_EVENTS:
            reason = f"sentence {place} has more than {MAX_EVENTS} events"
            tally.rejections.append(Rejection(document.name, None, reason, " ".join(sentence.tokens.values())))
        elif sentence.events:
            yield place, sentence
        else:
            tally.sampled_out += 1


def _reject(tally: Tally, document: _File, reason: str, element: ElementTree.Element) -> None:
    tally.rejections.append(Rejection(document.name, None, reason, ElementTree.tostring(element, "unicode").strip()))


def _add_links(gold: _File, events: dict[str, _Sentence], tally: Tally) -> None:
    for number, line in enumerate(gold.content.decode("utf-8-sig", errors="replace").splitlines(), 1):
        if not (cells := line.split()):
            continue
        if len(events.keys() & cells[:2]) < 2:
            reason = "a link needs two different events of its document"
            tally.rejections.append(Rejection(gold.name, number, reason, line))
        elif len(cells) != 3 or cells[2] not in _DIRECTIONS:
            reason = "a link's relation is PRECONDITION, FALLING_ACTION or null"
            tally.rejections.append(Rejection(gold.name, number, reason, line))
        elif (sentence := events[cells[0]]) is events[cells[1]]:
            sentence.links.update((cells[cause], cells[effect]) for cause, effect in _DIRECTIONS[cells[2]])


def _text_and_spans(sentence: _Sentence) -> tuple[str, list[tuple[int, int, str]]]:
    """A trigger in two parts ("took … hostage") spans the words between them."""
    text, token_spans = written_out(list(sentence.tokens.values()))
    span_of = dict(zip(sentence.tokens, token_spans, strict=True))
    borders = {label: [border for t_id in label.split("_") for border in span_of[t_id]] for label in sentence.events}
    return text, sorted((min(places), max(places), label) for label, places in borders.items())
