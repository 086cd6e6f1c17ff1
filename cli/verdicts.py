"""Words what the references say of a graph, and quotes them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.tree import Tree

from ..adapters.warehouse.lookup import Break, KeyEvent
from ..models.graphs.findings import Finding, ReferencePath, Statement
from .terminal import plain

_QUOTES_PER_STEP = 2
_KEY_EVENTS_NAMED = 8
_REASONS = {
    "unmatched": "an end has no match",
    "same_event": "both ends are one event",
    "no_path": "no path",
    "negative_polarity": "negative polarity",
    "conflicting": "rows or paths disagree",
    "unknown_sign": "a sign is unknown",
    "commonplace": "stated, but no more often than such common events are by chance",
}
_SIGNS = {"positive": "more gives more", "negative": "more gives less", None: "no sign given"}


def verdict_of(finding: Finding) -> str:
    verdict = f"{finding.verdict.replace('_', ' ')} in {finding.reference}"
    if (finding.statements or 0) > 1:
        verdict += f", by {finding.statements} statements" + f" in {finding.documents} documents" * (
            finding.documents != 1
        )
    return f"{verdict}: {_REASONS[finding.reason]}" if finding.reason else verdict


def evidence_tree(finding: Finding, prefix: str = "") -> Tree:
    style = {True: "green", False: "red", None: "yellow"}[finding.is_valid]
    link = plain(f"{prefix}{finding.cause} → {finding.effect}  ", "bold")
    tree = Tree(link + plain(verdict_of(finding), style) + plain(f"  ({finding.matcher})", "dim"))
    for path in finding.paths:
        branch = tree.add(plain(_heading(finding, path)))
        for statements in path.steps:
            _add_step(branch, statements)
    return tree


def _heading(finding: Finding, path: ReferencePath) -> str:
    ends = (
        (finding.cause, path.cause_match, path.cause_is_opposite),
        (finding.effect, path.effect_match, path.effect_is_opposite),
    )
    readings = [
        f"“{event}” as {'the opposite of ' if is_opposite else ''}“{match}”"
        for event, match, is_opposite in ends
        if event.lower() != match
    ]
    sign = {True: " with the same sign", False: " with the other sign", None: ""}[path.sign_agrees]
    return f"{path.direction} path{sign}" + (f", reading {' and '.join(readings)}" if readings else "")


def _add_step(branch: Tree, statements: Sequence[Statement]) -> None:
    notes = dict.fromkeys(
        "negative polarity" if s.polarity == "negative" else _SIGNS[s.correlation] for s in statements
    )
    edge = f"{statements[0].reference_cause} → {statements[0].reference_effect}"
    step = branch.add(plain(edge) + plain(f"  ({'; '.join(notes)})", "dim"))
    quotes = [s for s in statements if s.statement or s.section or s.confidence]
    for quote in quotes[:_QUOTES_PER_STEP]:
        source = "; ".join(filter(None, (quote.section, quote.confidence)))
        words = plain(f"“{quote.statement}” " if quote.statement else "", "italic")
        step.add(words + plain(f"({source})" if source else "", "dim"))
    if len(quotes) > _QUOTES_PER_STEP:
        step.add(plain(f"and {len(quotes) - _QUOTES_PER_STEP} more in reference_statements", "dim"))


def remarks(found: Sequence[Finding], breaks: Sequence[Break], key_events: Sequence[KeyEvent]) -> Iterator[str]:
    for reference, matcher in dict.fromkeys((finding.reference, finding.matcher) for finding in found):
        own = [finding for finding in found if (finding.reference, finding.matcher) == (reference, matcher)]
        reasons = Counter(finding.reason for finding in own if finding.reason)
        rest = ", ".join(f"{_REASONS[reason]} ({count})" for reason, count in reasons.most_common())
        line = f"{reference} ({matcher}) gives a verdict on {len(own) - reasons.total()} of {len(own)} stated links."
        yield f"{line} The others: {rest}." if rest else line
    for at in breaks:
        link = f"its link {at.position + 1}, {at.cause} → {at.effect}"
        yield f"By {at.reference}, chain {at.chain} first breaks at {link}."
    for reference in dict.fromkeys(key.reference for key in key_events):
        keys = [key for key in key_events if key.reference == reference]
        named = "; ".join(f"{key.event} ({'yes' if key.captured_by else 'no'})" for key in keys[:_KEY_EVENTS_NAMED])
        count = sum(key.captured_by is not None for key in keys)
        more = f"; and {len(keys) - _KEY_EVENTS_NAMED} more." if len(keys) > _KEY_EVENTS_NAMED else "."
        yield f"The graph has {count} of the {len(keys)} events that {reference} puts in between: {named}{more}"
