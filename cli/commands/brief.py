"""The one-page brief."""

from pathlib import Path

from ..terminal import say
from . import Home


def brief(
    corpus: str,
    other: str | None = None,
    /,
    *,
    to: Path,
    since: str | None = None,
    experiment: str | None = None,
    unmasked: bool = False,
    workspace: Home,
) -> None:
    """Write one page that says what is out, where, since when and why, and cites the posts.

    Args:
        corpus: A corpus that has been read.
        other: A second corpus, to set beside the first.
        to: An .html file, which prints on one A4 sheet, or an .md file.
        since: Say what is new since a time ("9 Oct 18:00", UTC unless it has an offset) or in the last span (12h).
        experiment: Where several have the corpus. The default is the one that ran last.
        unmasked: Keep the handles, phone numbers, e-mail and street addresses in quoted posts.
    """
    from ...adapters.brief.writing import write_brief

    write_brief(workspace, [corpus] if other is None else [corpus, other], to, since, experiment, unmasked)
    say(f"Wrote {to}")
