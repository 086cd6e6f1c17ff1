"""Which graphs to export."""

from dataclasses import dataclass

from ...data_contracts.choices import Method, Mode


@dataclass(frozen=True)
class GraphFilter:
    """None stands for any.

    Attributes:
        dataset: A [pairs] section.
        pair: A pair_id.
        cause: Pairs whose cause holds this, in any letter case.
        effect: The same for the effect.
        model: A model or a crowd.
        graph: A graph_id.
    """

    experiment: str | None = None
    dataset: str | None = None
    pair: str | None = None
    cause: str | None = None
    effect: str | None = None
    model: str | None = None
    method: Method | None = None
    mode: Mode | None = None
    graph: str | None = None
