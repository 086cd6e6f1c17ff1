"""Writes a request as one server wants it, and learns from what the server refuses."""

import json
import re
from collections.abc import Sequence
from typing import Any

from ....data_contracts.experiment.models import OPTIONAL_FIELDS, VLLM_SAMPLING, ModelSpec, vllm_flag
from ....models.llm import Message, Request
from ...progress import report_warning
from .client import Failure

_UNSUPPORTED = re.compile(
    r"unsupported|(not|n't) (\w+ )?(support|allow|permit|accept|enable)|unknown|unrecogni[sz]ed|unexpected"
    r"|deprecated",
    re.IGNORECASE,
)
# Only these let the limit be left out: the context, or the model's own limit, is then the lower one.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|max_model_len"
    r"|max_(\w+_)?tokens\b.{0,60}(too large|at most \d|less than or equal|must be <=|maximum allowed)",
    re.IGNORECASE,
)
_LIMIT_REACHED = re.compile(r"output limit was reached", re.IGNORECASE)
_NOT_BOTH = re.compile(r"cannot both|not (\w+ ){0,3}both|only one", re.IGNORECASE)
_SYSTEM_ROLE = re.compile(r"\b(system|developer)\b|roles must alternate", re.IGNORECASE)
_LIMITS = ("max_tokens", "max_completion_tokens")
_BAN = -100


class Dialect:
    def __init__(self, spec: ModelSpec, max_model_len: int | None, is_vllm: bool = False) -> None:
        self._spec = spec
        self._max_model_len = max_model_len
        self._omitted = set(spec.omit)
        has_own_config = any("generation-config" in str(vllm_flag(argument)) for argument in spec.vllm_args)
        self._sampling = VLLM_SAMPLING if is_vllm and not has_own_config else {}
        self._folds = spec.fold_system_prompt
        self._limit_name = "max_tokens"

    @property
    def takes_bans(self) -> bool:
        return "logit_bias" not in self._omitted

    def withhold_stop(self) -> None:
        """A server would apply the stop strings to the model's reasoning too."""
        self._omitted.add("stop")

    def body(self, request: Request, banned_ids: Sequence[int], *, limited: bool = True) -> dict[str, Any]:
        """Without a limit, a server lets the reply fill what the prompt leaves of the context."""
        fields: dict[str, Any] = {
            "temperature": request.temperature,
            "top_p": request.top_p,
            "seed": request.seed,
            **self._sampling,
        }
        fits = self._max_model_len is None or request.max_tokens < self._max_model_len
        if limited and fits and "max_tokens" not in self._omitted:
            fields[self._limit_name] = request.max_tokens
        if request.stop:
            fields["stop"] = request.stop[:4]  # the API takes no more; the reply is cut at the others
        if banned_ids:
            fields["logit_bias"] = dict.fromkeys(map(str, banned_ids), _BAN)
        if request.json_schema:
            schema = {"name": "reply", "schema": json.loads(request.json_schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        left_out = self._omitted.union(_LIMITS) if self._spec.extra.keys() & _LIMITS else self._omitted
        messages = _folded(request.messages) if self._folds else request.messages
        return {
            "model": self._spec.name,
            "messages": [vars(message) for message in messages],
            **{name: value for name, value in fields.items() if name not in left_out},
            **self._spec.extra,
        }

    def adjustments(self, request: Request, body: dict[str, Any]) -> str | None:
        """How the body differs from what the experiment file asks for."""
        wanted = {"stop": request.stop, "logit_bias": request.banned, "response_format": request.json_schema}
        changes = [
            f"no {name}"
            for name in OPTIONAL_FIELDS
            if name in self._omitted and name not in (*self._spec.omit, *body) and wanted.get(name, True)
        ]
        changes += [
            f"{name} = {body[name]}" for name in self._sampling if name in body and name not in self._spec.extra
        ]
        if self._limit_name != "max_tokens" and self._limit_name in body:
            changes.append(f"max_tokens as {self._limit_name}")
        if not self._spec.fold_system_prompt and len(body["messages"]) < len(request.messages):
            changes.append("system prompt folded")
        return ", ".join(changes) or None

    def remedy(self, failure: Failure, body: dict[str, Any]) -> tuple[str, str] | None:
        """A refused field that only the user may give up, and how."""
        if field := _blamed(failure, list(self._spec.extra)):
            return field, "Correct or remove it in `extra`."
        if "max_completion_tokens" in body and _blamed(failure, list(_LIMITS)) and _UNSUPPORTED.search(failure.message):
            return "max_tokens", 'To let its replies run to any length, add "max_tokens" to `omit`.'
        return None

    def learn(self, failure: Failure, body: dict[str, Any]) -> bool:
        """Adapts to a refusal of this body, and says whether the next one will differ."""
        field = _blamed(failure, [name for name in (*OPTIONAL_FIELDS, *_LIMITS) if name in body])
        if _NOT_BOTH.search(failure.message) and all(n in failure.message for n in ("temperature", "top_p")):
            field = "temperature" if "top_p" in self._spec.extra else "top_p"
        if field in self._spec.extra:
            return False
        if field in _LIMITS:
            # The limit caps the cost, so it is never given up: it is only tried by its other name.
            if not (_UNSUPPORTED.search(failure.message) or "max_completion_tokens" in failure.message):
                return False
            self._limit_name = "max_completion_tokens"
        elif field:
            if field not in self._omitted and field != "logit_bias":
                self._warn(failure, f"`{field}` is left out", f'add "{field}" to `omit`')
            self._omitted.add(field)
        elif any(m["role"] == "system" for m in body["messages"]) and _SYSTEM_ROLE.search(failure.message):
            if not self._folds:
                self._warn(failure, "the system prompt is folded in", "set `fold_system_prompt = true`")
            self._folds = True
        else:
            return False
        return True

    def _warn(self, failure: Failure, change: str, setting: str) -> None:
        report_warning(
            f"The server of {self._spec.name} refused a request ({failure}), so {change}, and each call "
            f"records that. To say so in the experiment file, {setting}."
        )


def is_too_long(failure: Failure) -> bool:
    return bool(_TOO_LONG.search(f"{failure.code} {failure.message}"))


def reached_limit(failure: Failure) -> bool:
    """OpenAI's way to say that a model used all of its tokens on reasoning."""
    return bool(_LIMIT_REACHED.search(failure.message))


def _blamed(failure: Failure, fields: list[str]) -> str | None:
    if failure.field in fields and (failure.field not in _LIMITS or not is_too_long(failure)):
        return failure.field
    if not _UNSUPPORTED.search(failure.message) and "logit_bias" not in failure.message:
        return None
    # The first one named is at fault: a later one is the server's suggestion, or an echo of the request.
    named = [(m.start(), name) for name in fields if (m := re.search(rf"\b{re.escape(name)}\b", failure.message))]
    return min(named)[1] if named else None


def _folded(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Puts the system prompt at the start of the first user message."""
    system = [message.content for message in messages if message.role == "system"]
    rest = [message for message in messages if message.role != "system"]
    if not system:
        return messages
    if rest and rest[0].role == "user":
        system.append(rest.pop(0).content)
    return (Message("user", "\n\n".join(system)), *rest)
