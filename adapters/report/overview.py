"""A scored corpus in a few lines, which need no script: its name and dates, its main findings, and how sure."""

from collections.abc import Sequence
from datetime import datetime

from ...models.reader import measured
from ...models.reader.measured import READY_ROW
from .source import Row

_LISTED = 5
_HARM = ("secondary", "people", "damage")


def overview(corpus: Row, held: Row) -> Row:
    first = held["classifiers"][0]["classifier_id"] if held["classifiers"] else None
    found = sorted(
        (row for row in held["findings"] if row["reports"] and row.get("classifier_id", first) == first),
        key=lambda row: -row["reports"],
    )
    types = [row for row in found if row["sort"] == "type"]
    links = [row for row in found if row["sort"] == "link"]
    lists = {
        "Lifelines": [row for row in types if row["event_group"] == "lifeline"],
        "Harm": [row for row in types if row["event_group"] in _HARM],
        # That a storm brings rain and aid is no news.
        "Causes": sorted(links, key=lambda row: row["event_group"] in ("hazard", "response")),
    }
    hazard = next((row["events"][0] for row in types if row["event_group"] == "hazard"), None)
    span, most = _span(corpus["first_post"], corpus["last_post"]), _span(corpus["most_from"], corpus["most_to"])
    holes = [gap for gap in held["gaps"] if gap["kind"] == "hole"]
    longest = max(holes, key=lambda gap: gap["end"] - gap["start"], default=None)
    return corpus | {
        "about": f"Storm {corpus['storm']}" if corpus["storm"] else hazard and hazard.capitalize(),
        "place": held["places"][0]["label"] if held["places"] else None,
        "dates": span,
        "most_dates": most if most != span else None,
        "holes": len(holes),
        "longest_hole": longest and f"{_minute(longest['gap_start'])} to {_minute(longest['gap_end'])} UTC",
        "lists": {title: rows[:_LISTED] for title, rows in lists.items() if rows},
    }


def how_sure(corpus: str, classifier: Row, reviews: Sequence[Row]) -> str:
    sentences = ["A model read these posts, and nobody has verified what they say."]
    if reviews:
        sentences.append(f"In a review of a random sample of them, {'; '.join(map(_reviewed, reviews))}.")
    if (classifier["model"], classifier["was_saved"], classifier["training_corpora"]) == READY_ROW:
        sentences.append(
            f"In {measured.TEST_DISASTERS} disasters that it never saw, {measured.LINK_PRECISION:.0%} of the links "
            f"that it found stated were right, and {measured.REPORT_PRECISION:.0%} of its reports of what happened, "
            f"judged on {measured.TEST_POSTS:,} model-labelled posts."
        )
    elif not any(review["claim"] == "link" for review in reviews):
        sentences.append(
            f"The links are those of “{classifier['classifier']}”, trained on {classifier['training_corpora']}."
        )
        sentences.append(
            f"Classifiers, below, has its scores on the labelled posts of “{corpus}”."
            if classifier["was_tested"]
            else "How often they are right here has not been measured: scores on other corpora do not carry over."
        )
    if not reviews:
        sentences.append("To measure it on these posts, run knockon review with --sample.")
    return " ".join(sentences)


def _reviewed(row: Row) -> str:
    kind = f"{row['claim']}s" + (f" of {row['event_type'].replace('_', ' ')}" if row["event_type"] else "")
    interval = f"95% interval {row['low']:.0%} to {row['high']:.0%}"
    return f"{row['correct']:,} of {row['answered']:,} {kind} were right ({interval})"


def _span(first: datetime | None, last: datetime | None) -> str | None:
    if first is None or last is None:
        return None
    end = f"{last.day} {last:%b %Y}"
    if first.date() == last.date():
        return end
    return f"{first.day} {first:%b}{f' {first.year}' if first.year != last.year else ''} to {end}"


def _minute(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %H:%M}"
