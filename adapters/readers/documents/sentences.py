"""The sentences of a document's running text, without its bibliography, captions and tables of figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .blocks import Block, blocks

MAX_SENTENCE_CHARACTERS = 2_000
_FEWEST_WORDS = 3
_BACK_MATTER = re.compile(
    r"(?i)[\dIVX. ]*(references?( cited| and notes)?|bibliography|(literature|works) cited|acknowledge?ments?"
    r"|(list|table) of (figures|tables|contents)|contents):?"
)
_NUMBERED = r"[A-Z]{0,4}\.?\d[\w.]*"
_CAPTION = re.compile(
    rf"((Cross-\w+ )?(Box|FAQ) ?{_NUMBERED},? ?)?(?i:fig(ure|\.)?|table|plate) (Box )?{_NUMBERED}"
    r"(\s*[|:–—-]|(?<=\.) |\s+[A-Z])"
)
_CITED_WORK = re.compile(
    r"(\[?\d+[\].] )?[A-Z][\w'’ -]+,? (?:[A-Z]\.[ -]?)+(,| and | & | et al| \().{0,400}?\b(19|20)\d\d"
)
_BRACKET = re.compile(r"\s*(\([^()]*\)|\{[^{}]*\})[.;]?\s*")


@dataclass
class Sentences:
    # Each with its place.
    kept: list[tuple[str, str]] = field(default_factory=list)
    too_long: list[tuple[str, str]] = field(default_factory=list)
    left_out: int = 0


def read_sentences(path: Path) -> Sentences:
    found, is_back_matter = Sentences(), False
    for block in blocks(path):
        if block.is_heading and _BACK_MATTER.fullmatch(block.text):
            is_back_matter = True
        elif (block.is_heading and not block.place.startswith("page")) or re.match(
            r"(?i)(appendix|chapter|annex|methods)\b.{0,80}$|\d?\.? ?introduction$", block.text
        ):  # a PDF's short lines may be anything
            is_back_matter = False
        if is_back_matter or not _is_running_text(block):
            found.left_out += 1
            continue
        for sentence in _split(block.text):
            if len(sentence) > MAX_SENTENCE_CHARACTERS:
                found.too_long.append((sentence, block.place))
            elif _is_prose(sentence):
                found.kept.append((sentence, block.place))
            else:
                found.left_out += 1
    return found


def _is_running_text(block: Block) -> bool:
    return not (block.is_apparatus or _CAPTION.match(block.text) or _CITED_WORK.match(block.text))


def _is_prose(sentence: str) -> bool:
    words = _BRACKET.sub(" ", sentence).split()
    worded = sum(word[0].isalpha() for word in words)
    is_ended = bool(re.search(r"[.!;:)}\]][\d”’\"']*$", sentence)) or len(words) > 12
    return is_ended and worded >= max(_FEWEST_WORDS, len(words) / 2) and "....." not in sentence


def _split(paragraph: str) -> Iterator[str]:
    """A bracket after a full stop, such as "(high confidence)", belongs to the sentence before it."""
    import sentencex

    sentence = ""
    for part in sentencex.segment("en", paragraph):  # pyright: ignore[reportAttributeAccessIssue]
        while sentence and (bracket := _BRACKET.match(part)):
            sentence, part = sentence + bracket[0], part[bracket.end() :]
        if part.strip():
            if (sentence and sentence.count("(") <= sentence.count(")")) or len(sentence) > 1_000:
                yield sentence.strip()
                sentence = ""
            sentence += part
    if sentence.strip():
        yield sentence.strip()
