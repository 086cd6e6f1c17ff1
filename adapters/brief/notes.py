"""How far to trust a brief, and what its posts leave out."""

from collections.abc import Iterator, Sequence

from ...data_contracts.event_types import GROUP_OF
from ...models.reader import measured
from . import topics, wording
from .content import Note
from .evidence import Evidence
from .findings import Findings, Record

_MOST_GAPS = 3


def notes(corpora: Sequence[Evidence], unmasked: bool) -> Iterator[Note]:
    def of_each(texts: Sequence[str]) -> str:
        if len(set(texts)) == 1:
            return texts[0]
        names = (wording.shortened(one.findings.corpus, 20) for one in corpora)
        return " ".join(f"{name}: {text}" for name, text in zip(names, texts, strict=True))

    findings = [one.findings for one in corpora]
    sure = f"Posts are read by a model, and none is verified. {of_each([_precision(one) for one in findings])}"
    if unchecked := [one.corpus for one in findings if len([r for r in one.precision if not r["event_type"]]) < 2]:
        name = unchecked[0] if len(corpora) == 1 and len(unchecked[0]) <= wording.LONGEST_NAME else "CORPUS"
        sure += f" To measure it on these posts: knockon review {wording.one_line(name)} --sample 100 --to FILE."
    yield Note("How sure", sure)
    yield Note("Holes", of_each([" ".join(_holes(one)) for one in corpora]))
    yield Note("Key", " ".join(_key(findings, unmasked)))


def _precision(findings: Findings) -> str:
    def checked(row: Record) -> str:
        kind = {"report": "reports", "link": "links"}[row["claim"]]
        kind += f" ({wording.shortened(topics.noun(row['event_type']), 24)})" if row["event_type"] else ""
        right = row["correct"] / row["answered"]
        return f"{right:.0%} of {row['answered']:,} {kind} were right (95% interval {row['low']:.0%}–{row['high']:.0%})"

    own = sorted(findings.precision, key=lambda row: bool(row["event_type"]))
    sentences = [f"In a review of these posts, {wording.some([checked(row) for row in own], 3, '; ')}."] if own else []
    overall = {row["claim"] for row in own if not row["event_type"]}
    figures = {"report": measured.REPORT_PRECISION, "link": measured.LINK_PRECISION}
    if findings.is_by_ready_reader and (missing := [claim for claim in figures if claim not in overall]):
        sentences.append(
            f"On {measured.TEST_POSTS:,} model-labelled posts of {measured.TEST_DISASTERS} disasters that it never "
            f"saw, {' and '.join(f'{figures[claim]:.0%} of its {claim}s' for claim in missing)} were right."
        )
        if any(name not in GROUP_OF for name in findings.tallies):
            sentences.append("That leaves out types of your own.")
    return " ".join(sentences) or "How often it is right here has not been measured."


def _holes(evidence: Evidence) -> Iterator[str]:
    findings = evidence.findings
    holes = sorted((gap for gap in findings.gaps if gap["kind"] == "hole"), key=lambda g: g["gap_start"] - g["gap_end"])
    holes[:_MOST_GAPS] = sorted(holes[:_MOST_GAPS], key=lambda gap: gap["gap_start"])
    spans = [f"{evidence.minute(gap['gap_start'])} to {evidence.minute(gap['gap_end'])}" for gap in holes]
    yield f"No posts from {wording.some(spans, _MOST_GAPS)}." if spans else "None found."
    if days := [*dict.fromkeys(evidence.day(gap["gap_start"]) for gap in findings.gaps if gap["kind"] != "hole")]:
        yield f"Sources change on {wording.some(days, _MOST_GAPS)}."
    if findings.undated:
        yield f"{wording.counted(findings.undated, 'post')} with no time."
    if languages := findings.unmeasured_languages:
        mostly = ", ".join(entry.split()[0] for entry in languages["mostly"].split(", ")[:3])
        yield f"{wording.counted(languages['posts'], 'post')} in languages that were not measured ({mostly})."
    if elsewhere := sum(tally.elsewhere for tally in findings.tallies.values()):
        yield f"Not counted: {wording.counted(elsewhere, 'report')} about other regions or storms."


def _key(findings: Sequence[Findings], unmasked: bool) -> Iterator[str]:
    yield "Counts are of posts, copies once, not of incidents."
    if len(findings) > 1:
        yield "Shares are of distinct posts."
    yield "Each claim cites a post, by its time in UTC. Figures are as stated, never added up."
    hours = [max((tally.trend_hours or 0 for tally in one.tallies.values()), default=0) for one in findings]
    if spans := [*dict.fromkeys(f"{span / 24:g} days" if span > 24 else f"{span:g} h" for span in hours if span)]:
        yield (
            f"A trend is the 95% interval of the share of posts in the last {' and '.join(spans)} over that in the "
            "span before; with too few posts none is given."
        )
    else:
        yield "There are too few posts for trends."
    yield "Personal details are NOT masked." if unmasked else "Handles, phone numbers and addresses are masked."
