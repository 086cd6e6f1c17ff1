"""What every source of LLM replies offers, and the ways in which it can fail."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ...data_contracts.errors import KnockonError
from ...models.llm import Request

# The finish reasons of a reply that the server broke off: what it holds is no answer.
PASSING_FAULTS = ("abort", "error", "insufficient_system_resource")


@dataclass(frozen=True)
class Completion:
    text: str
    finish_reason: str
    reasoning: str | None
    prompt_tokens: int | None
    completion_tokens: int | None
    served_model: str | None
    bans_applied: bool
    # The rest is a server's.
    seconds: float | None = None  # of the attempt that succeeded, without the wait for a slot
    adjustments: str | None = None
    why_no_bans: str | None = None


class Backend(Protocol):
    async def complete(self, request: Request) -> Completion: ...


@runtime_checkable
class Watchable(Protocol):
    def partial_replies(self) -> float:
        """The sum of how far, from 0 to 1, each unfinished reply may have come."""
        ...


class CallFailed(KnockonError):
    """This request failed; others may still succeed."""


class CallRefused(CallFailed):
    """This request was turned down for what it holds, and would be again."""


class ModelUnavailable(KnockonError):
    """This model cannot be used at all."""


class BudgetSpent(KnockonError):
    """The run has used the calls or tokens that it was allowed."""
