"""What the posts from a given time on report that no earlier post did."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain

from . import topics, wording
from .chains import all_chains
from .content import Cell, Claim, Phrase, Row, Section
from .details import Detail, Details
from .evidence import Evidence
from .rows import claims_of

_MOST = 12
_WEIGHT = 1.5


def news(corpora: Sequence[Evidence], since: Sequence[datetime]) -> Section:
    kinds = {
        "First reported": _types,
        "Changed figures": lambda evidence, moment: _by_type(evidence, lambda of: of.changed_figures(moment)),
        "New things": lambda evidence, moment: _by_type(evidence, lambda of: _new(_named(of), moment)),
        "New places": lambda evidence, moment: _by_type(evidence, lambda of: _new(of.places(), moment)),
        "New chains": _chains,
    }
    rows = []
    for title, find in kinds.items():
        cells = tuple(_cell(find(*pair)) for pair in zip(corpora, since, strict=True))
        rows += [Row(title, cells, _WEIGHT, is_required=True)] if any(cell.claims for cell in cells) else []
    nothing = Row("Nothing new", (Cell(state="No type, place, thing, figure or chain is new."),), is_required=True)
    times = [f"{wording.minute(moment, with_year=True)} UTC" for moment in since]
    if len(set(times)) > 1:
        times = [
            f"{time} ({wording.shortened(one.findings.corpus, 16)})" for time, one in zip(times, corpora, strict=True)
        ]
    return Section(f"New since {' and '.join(dict.fromkeys(times))}", tuple(rows or [nothing]))


def _cell(found: Iterable[Claim]) -> Cell:
    claims = list(found)
    strongest = sorted(claims, key=lambda claim: -claim.weight)[:_MOST]
    kept = [replace(claim, weight=5 * 0.85**rank if rank else 100) for rank, claim in enumerate(strongest)]
    return Cell(f"{len(claims):,} in all." * (len(claims) > 1), claims=tuple(kept)) if kept else Cell(state="None")


def _types(evidence: Evidence, since: datetime) -> Iterator[Claim]:
    for name, tally in evidence.findings.tallies.items():
        if tally.first_seen and tally.first_seen >= since and (posts := evidence.findings.reported(name)):
            citation = evidence.cite(evidence.ranked(posts)[0], f"Reported: {topics.noun(name)}")
            yield Claim.of("", f"{topics.noun(name)} ({tally.tweets:,})", citation, topics.weight(name))


def _by_type(evidence: Evidence, find: Callable[[Details], Iterable[Detail]]) -> Iterator[Claim]:
    for name in evidence.findings.tallies:
        if name not in topics.COUNTED_ONLY:
            yield from claims_of(topics.title(name), find(Details(evidence, name)), None, topics.weight(name))


def _named(details: Details) -> Iterator[Detail]:
    return chain(details.particulars(), (thing for thing in details.things() if thing.is_specific))


def _new(details: Iterable[Detail], since: datetime) -> Iterator[Detail]:
    """What an undated post reports may be old."""
    return (one for one in details if all(post.posted_at and post.posted_at >= since for post in one.posts))


def _chains(evidence: Evidence, since: datetime) -> Iterator[Claim]:
    for one in all_chains(evidence, since):
        yield Claim("", (Phrase(" → ".join(one.events), tuple(step.citation for step in one.steps)),), 1)
