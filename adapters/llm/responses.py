"""The fields that are read from a server's responses."""

import json
from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from .backend import PASSING_FAULTS


class Response(BaseModel):
    @classmethod
    def read(cls, content: object) -> Self | None:
        """None for anything but a body of this shape."""
        try:
            # Stray bytes and half surrogate pairs, which a cut-off token leaves, are not worth a retry.
            text = content.decode(errors="replace") if isinstance(content, bytes) else ""
            return cls.model_validate(json.loads(text))
        except (ValueError, RecursionError):
            return None

    @property
    def fault(self) -> str | None:
        """Why this is no answer, though it came as one."""
        return None


class _Listed(BaseModel):
    id: str
    root: str | None = None  # vLLM's: where the weights came from
    max_model_len: int | None = None
    owned_by: Any = None


class Listing(Response):
    data: list[_Listed]

    def entry(self, name: str | None) -> _Listed | None:
        return next((model for model in self.data if model.id == name), None)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None  # llama.cpp's and DeepSeek's name

    @model_validator(mode="before")
    @classmethod
    def _join_parts(cls, message: Any) -> Any:
        if not (isinstance(message, dict) and isinstance(parts := message.get("content"), list)):
            return message
        return {"reasoning": _text_of(parts, "thinking"), **message, "content": _text_of(parts, "text")}


def _text_of(parts: list[Any], kind: str) -> str:
    """Mistral's thinking is a list of parts again."""
    values = [part.get(kind) or "" for part in parts if isinstance(part, dict)]
    return "".join(_text_of(value, "text") if isinstance(value, list) else str(value) for value in values)


class _Choice(BaseModel):
    message: _Message
    finish_reason: str = "stop"
    error: Any = None
    # vLLM names the stop string that ended the reply, and gives null or a token's id where the model did.
    stop_reason: Any = "not told"

    @field_validator("finish_reason", mode="before")
    @classmethod
    def _usual_name(cls, reason: Any) -> Any:
        return "length" if reason == "model_length" else reason or "stop"


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(None, ge=0, lt=2**31)


class ChatResponse(Response):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None
    error: Any = None

    @classmethod
    def spent(cls, limit: int | None) -> Self:
        """Of a model that used all of its tokens on reasoning that the server does not show."""
        choice = {"message": {}, "finish_reason": "length"}
        return cls.model_validate({"choices": [choice], "usage": {"completion_tokens": limit}})

    @property
    def fault(self) -> str | None:
        cause = self.error or self.choices[0].error or (self.finish_reason in PASSING_FAULTS and self.finish_reason)
        return f"a reply that the server broke off ({cause})" if cause else None

    @property
    def text(self) -> str:
        message = self.choices[0].message
        return message.content or message.refusal or ""

    @property
    def reasoning(self) -> str | None:
        message = self.choices[0].message
        return message.reasoning or message.reasoning_content or None

    @property
    def finish_reason(self) -> str:
        return self.choices[0].finish_reason

    @property
    def may_have_met_stop(self) -> bool:
        return self.finish_reason == "stop" and isinstance(self.choices[0].stop_reason, str)
