"""Sets a corpus's cascades against the experiment's references."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from . import topics
from .chains import cause_label, stated_link
from .content import Cell, Claim, Row, Section
from .evidence import Evidence
from .findings import Tally

_WELL_REPORTED = 3
_MOST_CASCADES = _MOST_STEPS = 6
_STILL_GOING = timedelta(days=2)


def against_science(corpora: Sequence[Evidence]) -> Iterator[Section]:
    rows = (
        Row("In no reference", tuple(Cell(claims=tuple(_unknown(one))) for one in corpora), 1.1),
        Row("Known next steps", tuple(_next_steps(one) for one in corpora), 1.1),
    )
    if rows := tuple(row for row in rows if any(cell.claims for cell in row.cells)):
        sources = sorted({name for one in corpora for row in one.findings.science for name in row["sources"]})
        yield Section(f"Against the references: {', '.join(sources)}", rows)


def _unknown(evidence: Evidence) -> Iterator[Claim]:
    keys = [(row["cause"], row["cause_name"], row["effect"]) for row in evidence.findings.science if row["tweets"]]
    reported = [(key, posts) for key in keys if len(posts := evidence.findings.links.get(key, ())) >= _WELL_REPORTED]
    for rank, (key, posts) in enumerate(reported[:_MOST_CASCADES]):
        events = cause_label(*key[:2]), topics.noun(key[2])
        text = f"{' → '.join(events)} ({len(posts):,})"
        yield Claim.of("", text, stated_link(evidence, posts, *events), 6 * 0.85**rank if rank else 100)


def _next_steps(evidence: Evidence) -> Cell:
    """Each cites a report of its cause, since nobody has reported the step itself."""
    found = evidence.findings

    def is_going_on(tally: Tally | None) -> bool:
        if not tally or tally.tweets < _WELL_REPORTED or not found.reported(tally.event_type):
            return False
        return not (tally.last_seen and found.last_post) or found.last_post - tally.last_seen <= _STILL_GOING

    causes: dict[str, list[str]] = {}
    for row in found.science:
        is_new = row["effect"] in topics.ROW_TYPES and not getattr(found.tallies.get(row["effect"]), "tweets", 0)
        if row["statements"] and is_new and is_going_on(found.tallies.get(row["cause"])):
            causes.setdefault(row["effect"], []).append(row["cause"])
    claims = []
    for rank, effect in enumerate(sorted(causes, key=topics.weight, reverse=True)[:_MOST_STEPS]):
        cause = max(causes[effect], key=lambda name: found.tallies[name].tweets)
        citation = evidence.cite(evidence.ranked(found.reported(cause))[0], f"Reported: {topics.noun(cause)}")
        text = f"{topics.noun(effect)} after {topics.noun(cause)}"
        claims.append(Claim.of("Not reported yet", text, citation, 6 * 0.85**rank if rank else 100))
    return Cell(claims=tuple(claims))
