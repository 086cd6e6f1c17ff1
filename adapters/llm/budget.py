"""A limit on what a run may newly pay for. Stored replies are free."""

from dataclasses import dataclass

from .backend import BudgetSpent


@dataclass
class Budget:
    """`calls` is never passed. Only a reply tells its tokens, so requests in flight can pass `tokens`."""

    calls: int | None = None
    tokens: int | None = None
    calls_used: int = 0
    tokens_used: int = 0

    def raise_if_spent(self) -> None:
        for unit, limit, used in (
            ("calls", self.calls, self.calls_used),
            ("tokens", self.tokens, self.tokens_used),
        ):
            if limit is not None and used >= limit:
                raise BudgetSpent(f"The budget of {unit} is spent. Run again to go on from here.")

    def take_call(self) -> None:
        self.raise_if_spent()
        self.calls_used += 1
