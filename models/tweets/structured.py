"""Asking for one JSON object, after worked examples, and reading it from the reply."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..graphs.replies import answer_of, is_cut_off, problem_of
from ..llm import Message, Reply, Request


class Unusable(ValueError):
    """The reply does not say what was asked. The message says why, for the record."""


def request_object(
    task: str,
    examples: Sequence[tuple[str, Mapping[str, Any]]],
    question: str,
    properties: Mapping[str, Any],
    **more: Any,
) -> Request:
    """All but the last message is constant, so that a back end computes it once. `more` joins the schema."""
    turns = [Message("system", task)]
    for asked, answer in examples:
        turns += [Message("user", asked), Message("assistant", json.dumps(answer))]
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    return Request(
        (*turns, Message("user", question)),
        seed=0,
        temperature=0,
        top_p=1,
        json_schema=json.dumps(schema | more, ensure_ascii=False),
    )


def read_object(reply: Reply) -> dict[str, Any]:
    """A server that ignores the schema may put words around the object."""
    answer = answer_of(reply)
    try:
        found = json.loads(answer[answer.index("{") : answer.rindex("}") + 1])
    except (ValueError, RecursionError):
        found = None
    if found is None or is_cut_off(reply):
        raise Unusable(problem_of(reply))
    return found


def quoted(value: Any) -> str:
    """A model's words, short and fit to store, for a message."""
    return json.dumps(value, ensure_ascii=False)[:60].encode(errors="replace").decode()
