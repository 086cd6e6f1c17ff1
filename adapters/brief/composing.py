"""Puts a brief together from the published results."""

from collections.abc import Sequence

from ...data_contracts.errors import InputError
from ...models.tweets.place_labels import place_label
from ..lake.workspace import Workspace
from . import wording
from .chains import main_chains
from .content import Brief, Subject
from .evidence import Evidence
from .findings import Findings, read_findings
from .news import news
from .notes import notes
from .rows import sections
from .science import against_science
from .since import moment_of


def compose(
    workspace: Workspace,
    corpora: Sequence[str],
    since: str | None = None,
    experiment: str | None = None,
    unmasked: bool = False,
) -> Brief:
    if len(set(corpora)) < len(corpora):
        raise InputError(f"{corpora[0]} is named twice. Give one corpus, or two different ones.")
    evidence = [Evidence(findings, unmasked) for findings in read_findings(workspace, corpora, experiment)]
    moments = [] if since is None else [moment_of(since, one.findings) for one in evidence]
    subjects = tuple(
        Subject(wording.shortened(one.findings.corpus), _extent(one.findings), main_chains(one)) for one in evidence
    )
    return Brief(
        title=f"What posts report: {' and '.join(subject.name for subject in subjects)}",
        subjects=subjects,
        sections=(
            *([news(evidence, moments)] if moments else []),
            *sections(evidence, moments or [None] * len(evidence)),
            *against_science(evidence),
        ),
        notes=tuple(notes(evidence, unmasked)),
    )


def _extent(findings: Findings) -> str:
    size = wording.counted(findings.posts, "post")
    size += f" ({findings.texts:,} distinct)" * (findings.texts != findings.posts)
    size += f", a sample of 1 in {findings.sample_every:,}" * (findings.sample_every > 1)
    parts = [
        (f"{part['radius_km']:,.0f} km around " if part["kind"] == "circle" else "")
        + wording.shortened(place_label(part["place"]))
        for part in findings.region
    ]
    size += f". Region: {wording.some(parts, 3, '; ')}" * bool(parts)
    if not (findings.first_post and findings.last_post):
        return size
    first = wording.minute(findings.first_post, with_year=findings.first_post.year != findings.last_post.year)
    return f"{first} to {wording.minute(findings.last_post, with_year=True)} UTC, {size}"
