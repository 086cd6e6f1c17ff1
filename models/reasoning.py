"""Tells a model's reasoning from its answer, in the forms in which models mark it, or leave it unmarked."""

import re
from collections.abc import Sequence

_TAG = r"(?i:think|thinking|thought|reasoning|seed:think)"
_CHANNEL = r"(?:<\|start\|>assistant)?<\|channel\|>\s?"
# A server that drops special tokens flattens gpt-oss's channels to "analysis…assistantfinal…".
_OPENING = (
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    rf"|{_CHANNEL}(?:analysis|commentary)|\A\s*(?:assistant)?analysis(?=[\w\"“])"
)
_CLOSING = (
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    rf"|{_CHANNEL}final(?:.{{0,40}}?<\|message\|>)?|assistantfinal"
)
_OPENS, _CLOSES = re.compile(_OPENING), re.compile(_CLOSING)
_BLOCK = re.compile(rf"(?:{_OPENING}).*?(?:{_CLOSING}|\Z)", re.DOTALL)
_PROMPT_OPENS = re.compile(rf"(?:{_OPENING})\s*\Z")
_CHANNEL_TOKEN = re.compile(r"<\|(?:start|channel|constrain|message|end)\|>")
_DELIBERATION = re.compile(
    r"\s*(?:analysis\s+)?(?:hm+\b|wait,|thinking process:|the user (?:is|wants|asks|says|has|gave)\b"
    r"|(?:okay|ok|alright|got it)[,.] (?:so\b|the user|i need|let(?: me|'s) (?:see|think|try|tackle|figure))"
    r"|(?:first, )?(?:we|i) (?:need to|are (?:given|asked))\b|let(?: me|'s) think)",
    re.IGNORECASE,
)


def without_reasoning(text: str, cut_off: bool = False) -> str:
    """Either mark may be missing. So may both, where the template opens the reasoning and a limit cuts it off."""
    if cut_off and not has_marks(text) and deliberates(text):
        return ""
    return _CLOSES.split(_BLOCK.sub("", text))[-1]


def has_marks(text: str) -> bool:
    return bool(_OPENS.search(text) or _CLOSES.search(text))


def deliberates(text: str) -> bool:
    """Whether a text starts as reasoning does."""
    return bool(_DELIBERATION.match(text))


def starts_in_reasoning(text: str) -> bool:
    """Whether a reply closes reasoning that it did not open, which its chat template then did."""
    closing = _CLOSES.search(text)
    return bool(closing) and not _OPENS.search(text, 0, closing.start())


def ends_in_reasoning(text: str) -> bool:
    return bool(_OPENS.search(text, _last_closing(text)))


def opening_in(prompt: str) -> str:
    """The mark with which a chat template opens the reasoning, or nothing."""
    return found[0] if (found := _PROMPT_OPENS.search(prompt)) else ""


def is_mark(token: str) -> bool:
    """Whether a special token is needed to find the answer."""
    return has_marks(token) or bool(_CHANNEL_TOKEN.fullmatch(token))


def before_stop(text: str, stops: Sequence[str]) -> str | None:
    """The text up to the first stop string after its reasoning; None where there is none."""
    if ends_in_reasoning(text):
        return None
    start = _last_closing(text)
    # The blank lines that follow a closing mark are no part of the answer.
    start = start and len(text) - len(text[start:].lstrip())
    found = [at for stop in stops if (at := text.find(stop, start)) >= 0]
    return text[: min(found)] if found else None


def _last_closing(text: str) -> int:
    return max((closing.end() for closing in _CLOSES.finditer(text)), default=0)
