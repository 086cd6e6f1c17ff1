"""What a corpus says of each type of event."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice

from ...data_contracts.event_types import GROUP_OF
from . import topics, wording
from .chains import cause_label, stated_link
from .content import Cell, Claim, Row, Section
from .details import Detail, Details
from .evidence import Evidence, differing
from .findings import Post, Tally

_MOST_COUNTS = 8
# Each later claim of a kind matters this much less than the one before.
_FADING = 0.65


def sections(corpora: Sequence[Evidence], since: Sequence[datetime | None]) -> Iterator[Section]:
    groups = {name: GROUP_OF[name] for name in topics.ROW_TYPES}
    groups |= {tally.event_type: tally.event_group for one in corpora for tally in one.findings.tallies.values()}
    for title in (topics.LIFELINES, topics.SECONDARY, topics.HARM, topics.OTHER):
        types = [name for name, group in groups.items() if topics.section(name, group) == title]
        rows = [_row(name, corpora, since) for name in types if any(_tally(one, name) for one in corpora)]
        if title == topics.LIFELINES:
            silent = [name for name in topics.LIFELINE_TYPES if not any(_tally(one, name) for one in corpora)]
            rows += [_no_reports(silent)] if silent else []
        if rows:
            yield Section(title, tuple(rows))
    context = [_counts("Hazards", topics.HAZARDS, corpora, 1), _counts("Response", topics.RESPONSES, corpora, 0.3)]
    if rows := [row for row in context if any(cell.claims for cell in row.cells)]:
        yield Section("Also reported", tuple(rows))


def claims_of(label: str, details: Iterable[Detail], most: int | None, weight: float) -> list[Claim]:
    return [
        Claim(label, detail.phrases, weight * _FADING**rank * (1 if detail.is_specific else 0.5))
        for rank, detail in enumerate(islice(details, most))
    ]


def _tally(evidence: Evidence, event_type: str) -> Tally | None:
    tally = evidence.findings.tallies.get(event_type)
    return tally if tally and tally.tweets + tally.expected + tally.denied else None


def _row(event_type: str, corpora: Sequence[Evidence], since: Sequence[datetime | None]) -> Row:
    most = max(tally.tweets for one in corpora if (tally := _tally(one, event_type)))
    cells = (_cell(one, event_type, moment, len(corpora) > 1) for one, moment in zip(corpora, since, strict=True))
    weight = topics.weight(event_type) * min(1, 0.5 + 0.3 * math.log10(most + 1))
    return Row(topics.title(event_type), tuple(cells), weight, is_required=event_type in topics.LIFELINE_TYPES)


def _no_reports(lifelines: Sequence[str]) -> Row:
    state = f"Nothing on: {'; '.join(map(topics.noun, lifelines))}. No report does not mean working."
    return Row("No reports", (Cell(state=state),), is_required=True)


def _cell(evidence: Evidence, event_type: str, since: datetime | None, with_share: bool) -> Cell:
    if not (tally := _tally(evidence, event_type)):
        return Cell(state="No reports")
    unreported = list(_expected_and_denied(evidence, tally))
    if not (posts := evidence.findings.reported(event_type)):
        return Cell(state="No reports", claims=tuple(unreported))

    details, claim = Details(evidence, event_type), f"Reported: {topics.noun(event_type)}"
    particulars, things = list(details.particulars()), list(islice(details.things(), 4))
    # A grave particular is quoted even where its posts are not among the most probable.
    grave = [post for detail in particulars for post in evidence.ranked(detail.posts)[:2]]
    pool = dict.fromkeys([*evidence.ranked(posts)[:12], *grave])
    best = sorted(pool, key=lambda post: -evidence.support(post) - 0.1 * (post in grave))
    quoted = differing([post for post in best if evidence.is_strong(post)])[:2]
    claims = [
        *claims_of("What", (thing for thing in things if thing.is_specific), 4, 6.5),
        *(Claim("What", one.phrases, 6 * 0.85**rank) for rank, one in enumerate(particulars)),
        *claims_of("What", (thing for thing in things if not thing.is_specific), 2, 4),
        *claims_of("Figures", details.figures(), 2, 6),
        *claims_of("Where", details.places(), 4, 5.5),
        *claims_of("Where", details.sites(), 2, 3),
        *_main_cause(evidence, event_type, posts),
        *unreported,
        *(
            Claim.of("", evidence.quote(post), evidence.cite(post, claim), weight, is_quote=True)
            for post, weight in zip(quoted, (5.2, 1.5), strict=False)
        ),
    ]
    count = wording.counted(tally.tweets, "post")
    count += f" ({wording.share(tally.tweets, evidence.findings.texts)})" * with_share
    state = ", ".join(_state(evidence, tally, posts, since))
    return Cell(count, state, _trend(tally), (evidence.cite(evidence.ranked(posts)[0], claim),), tuple(claims))


def _state(evidence: Evidence, tally: Tally, posts: Sequence[Post], since: datetime | None) -> Iterator[str]:
    if tally.authors and tally.tweets > 1:
        yield wording.counted(tally.authors, "author")
    if since and (new := sum(bool(post.posted_at and post.posted_at >= since) for post in posts)):
        yield f"{new:,} new"
    if tally.first_seen and tally.last_seen:
        first, last = evidence.day(tally.first_seen), evidence.day(tally.last_seen)
        if not tally.seen_after_gap:
            yield f"on {first}" if first == last else f"since {first}"
        elif any(gap["kind"] == "hole" and gap["gap_end"] <= tally.first_seen for gap in evidence.findings.gaps):
            yield f"by {first} (after a hole)"
        else:
            yield f"by {first} (as posts begin)"
        if first != last:
            yield f"last {last}"


def _trend(tally: Tally) -> str:
    if tally.trend == "too few" or tally.trend_low is None:
        return ""
    low, high = (
        None if end is None else wording.figure(float(f"{end:.2g}")) for end in (tally.trend_low, tally.trend_high)
    )
    return f"{tally.trend} ×{low}–{high}" if high else f"{tally.trend} ×{low} or more"


def _main_cause(evidence: Evidence, event_type: str, posts: Sequence[Post]) -> Iterator[Claim]:
    counted = {post.tweet_id for post in posts}
    causes = {
        cause_label(cause, name): [post for post in stating if post.tweet_id in counted]
        for (cause, name, effect), stating in evidence.findings.links.items()
        if effect == event_type
    }
    if (cause := max(causes, key=lambda one: len(causes[one]), default=None)) and causes[cause]:
        citation = stated_link(evidence, causes[cause], cause, topics.noun(event_type))
        yield Claim.of("Cause", f"{cause} ({len(causes[cause]):,})", citation, 4 if len(causes[cause]) > 1 else 2.5)


def _expected_and_denied(evidence: Evidence, tally: Tally) -> Iterator[Claim]:
    noun = topics.noun(tally.event_type)
    for status, count, claim in (
        ("expected", tally.expected, f"Expected, feared or asked for: {noun}"),
        ("denied", tally.denied, f"Said not to have happened: {noun}"),
    ):
        if posts := evidence.findings.reports.get((tally.event_type, status)):
            weight = 100 if not tally.tweets else 5 if 4 * count >= tally.tweets else 3
            yield Claim.of(status.capitalize(), f"{count:,}", evidence.cite(evidence.ranked(posts)[0], claim), weight)


def _counts(title: str, types: Sequence[str], corpora: Sequence[Evidence], weight: float) -> Row:
    def claims(evidence: Evidence) -> Iterator[Claim]:
        found = evidence.findings
        tallies = [tally for name, tally in found.tallies.items() if name in types and found.reported(name)]
        for rank, tally in enumerate(tallies[:_MOST_COUNTS]):
            noun = topics.noun(tally.event_type)
            size = f"{tally.tweets:,}" + f", {wording.share(tally.tweets, found.texts)}" * (len(corpora) > 1)
            citation = evidence.cite(evidence.ranked(found.reported(tally.event_type))[0], f"Reported: {noun}")
            yield Claim.of("", f"{noun} ({size})", citation, 3 * 0.85**rank if rank else 100)

    return Row(title, tuple(Cell(claims=tuple(claims(one))) for one in corpora), weight)
