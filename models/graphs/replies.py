"""Reads chains and single steps from replies, in the forms in which models really write them."""

import re
from dataclasses import dataclass

from ..llm import Reply
from ..reasoning import without_reasoning
from .debris import ARROW, DOWN_ARROW, LIST_MARK, event_in, is_talk, runs_of_steps
from .graph import Pair
from .wording import event_key, restates

_REFUSAL = re.compile(
    r"\bI(?:['’]m| am) (?:sorry|unable|not able)|\bI (?:can['’]?t|cannot|won['’]t|will not|apologi[sz]e)\b"
    r"|\bas an AI\b|\bno (?:\w+ ){0,2}causal (?:link|chain|relation|connection)",
    re.IGNORECASE,
)
_CHAIN_MARKER = re.compile(r"<\s?/?(?:end[ _]?(?:of[ _])?)?chain[ _]?\d*\s?/?>", re.IGNORECASE)
_STEP_MARKER = re.compile(r"<\s?/?step[ _]?\d*\s?/?>", re.IGNORECASE)
_LEADS_TO = re.compile(r"\b(?:(?:this|which) )?leads to\b", re.IGNORECASE)
_END_MARKER = re.compile(r"\bend[ _-]of[ _-](?:the )?chain\b", re.IGNORECASE)
# A step is one noun phrase, so anything longer is an explanation.
_MAX_STEP_WORDS = 25


def answer_of(reply: Reply) -> str:
    """The reply without its reasoning and its code fences."""
    text = without_reasoning(reply.text, is_cut_off(reply))
    return re.sub(r"```(?:\w+$)?", "", text.replace("\r\n", "\n"), flags=re.MULTILINE)


def is_cut_off(reply: Reply) -> bool:
    return reply.finish_reason in ("length", "model_length", "content_filter")


def problem_of(reply: Reply) -> str:
    """Why nothing could be read from a reply."""
    answer = answer_of(reply)
    if reply.finish_reason == "content_filter" or _REFUSAL.search(answer):
        return "refusal"
    if is_cut_off(reply):
        return "cut off"
    return "unreadable reply" if answer.strip() else "empty reply"


def read_chains(reply: Reply, pair: Pair) -> list[tuple[tuple[str, ...], bool]]:
    """Each chain's events, and whether the model finished it."""
    blocks = _CHAIN_MARKER.split(answer_of(reply))
    chains: list[tuple[tuple[str, ...], bool]] = []
    for number, block in enumerate(blocks, 1):
        runs = _runs_in(block, pair)
        cut = is_cut_off(reply) and number == len(blocks)
        for run in runs:
            finished = not (cut and run is runs[-1]) or event_key(run[-1]) == event_key(pair.effect)
            # The last event before a cut may be half of one.
            events = tuple(run if finished else run[:-1])
            if len(events) > 1:
                chains.append((events, finished))
    return chains


def _runs_in(block: str, pair: Pair) -> list[list[str]]:
    if _STEP_MARKER.search(block) or ARROW.search(block) or DOWN_ARROW.search(block):
        lists = [_STEP_MARKER.split(block)]
    elif _LEADS_TO.search(block) and not _REFUSAL.search(block):
        lists = [_LEADS_TO.split(block)]
    else:
        lists = _lists_in(block, pair)
    runs: list[list[str]] = []
    for texts in lists:
        for steps in runs_of_steps(texts, pair):
            events = [step.event for step in steps]
            # A chain may be written one link a line: "a -> b", then "b -> c".
            if runs and len(runs[-1]) > 1 and event_key(runs[-1][-1]) == event_key(events[0]):
                runs[-1] += events[1:]
            else:
                runs.append(events)
    return runs


def _lists_in(block: str, pair: Pair) -> list[list[str]]:
    """Chains written one event a line. Plain prose has no list marks and does not start on the cause."""
    lists: list[list[str]] = [[]]
    for line in map(str.strip, block.splitlines()):
        listed = LIST_MARK.match(line) or re.match(r"\W*step \d", line, re.IGNORECASE)
        numbered_first = re.match(r"\W*(?:step )?1[.):]\W", line, re.IGNORECASE)
        if numbered_first or (not listed and restates(event_in(line, pair), pair.cause)):
            lists.append([line])
        elif listed or (line and lists[-1] and event_key(event_in(lists[-1][0], pair)) == event_key(pair.cause)):
            lists[-1].append(line)
        elif line or (lists[-1] and not LIST_MARK.match(lists[-1][-1])):
            lists.append([])
    return lists


@dataclass(frozen=True)
class NextEvent:
    """A step of MCTS. After the end marker, `event` is what the model called the effect, and may be empty."""

    event: str
    ends: bool = False


def read_step(reply: Reply, pair: Pair, path: tuple[str, ...]) -> NextEvent | None:
    """The first new event of a reply, which may repeat the path before it and run on after it."""
    answer = answer_of(reply)
    known = {event_key(event) for event in path}
    parts = [
        part
        for line in _STEP_MARKER.sub("\n", answer).split("\n")
        for stretch in ARROW.split(line)
        for part in re.split(r";? ?\bthis leads to\b", stretch, flags=re.IGNORECASE)
    ]
    repeated = None
    for number, part in enumerate(parts, 1):
        before, *after = _END_MARKER.split(part, maxsplit=1)
        if _REFUSAL.search(before):
            return None
        event = "" if is_talk(before, pair) else _first_sentence(before, pair)
        whole = after or number < len(parts) or not is_cut_off(reply)
        if event and event_key(event) in known:
            repeated = NextEvent(event)
        elif event:
            return NextEvent(event) if whole and len(event.split()) <= _MAX_STEP_WORDS else None
        if after:
            return NextEvent(_first_sentence(after[0].lstrip("*_>: "), pair), ends=True)
    return repeated


def _first_sentence(text: str, pair: Pair) -> str:
    event = event_in(text, pair)
    if event_key(event) == event_key(pair.effect):
        return event
    # Semicolons part the events of the path in the prompt, and a model may go on in that manner.
    return event_in(re.split(r";\s|(?<=[a-z]{3})\.\s+(?=[A-Z])", event, maxsplit=1)[0], pair)
