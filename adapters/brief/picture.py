"""Where the boxes and arrows of the chains go. Lengths are in millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass

from .content import Chain
from .type_sizes import POINT, cut_to, ems

BOX, ARROW, HEIGHT = 20, 16, 10.5
EM = 6.5 * POINT
_BETWEEN = 5


@dataclass(frozen=True)
class Drawn:
    chain: Chain
    left: float
    caption: str
    # Each box's one or two lines.
    labels: tuple[tuple[str, ...], ...]


def strips(chains: Sequence[Chain], prefix: str, width: float, most: int) -> list[list[Drawn]]:
    """Each chain goes into the first strip with room for it, if there is one."""
    drawn: list[list[Drawn]] = [[] for _ in range(most)]
    for chain in chains:
        for strip in drawn:
            left = strip[-1].left + _width(strip[-1].chain) + _BETWEEN if strip else 0
            if left + _width(chain) <= width:
                caption = cut_to(prefix + chain.caption, EM, _width(chain))
                strip.append(Drawn(chain, left, caption, tuple(map(_label, chain.events))))
                break
    return [strip for strip in drawn if strip]


def _width(chain: Chain) -> float:
    return len(chain.events) * BOX + len(chain.steps) * ARROW


def _label(event: str) -> tuple[str, ...]:
    words, room = event.split(), BOX - 0.8
    fitting = max((count for count in range(1, len(words) + 1) if ems(" ".join(words[:count])) * EM <= room), default=1)
    return tuple(cut_to(" ".join(line), EM, room) for line in (words[:fitting], words[fitting:]) if line)
