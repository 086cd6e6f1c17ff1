"""A server's answer, and how it is read from the body of a response."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, field_validator

from ..backend import Completion


@dataclass(frozen=True)
class ServedCompletion(Completion):
    seconds: float  # of the attempt that succeeded, without the wait for a slot
    adjustments: str | None
    why_no_bans: str | None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None  # llama.cpp's and DeepSeek's name

    @field_validator("content", mode="before")
    @classmethod
    def _join_parts(cls, content: Any) -> Any:
        if not isinstance(content, list):
            return content
        return "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(None, ge=0, lt=2**31)


class ChatResponse(BaseModel):
    """The few fields that are used: the client's own models cost several times as much to build."""

    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None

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
        return self.choices[0].finish_reason or "stop"
