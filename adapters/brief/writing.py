"""Writes a brief to a file."""

from collections.abc import Sequence
from pathlib import Path

from ...data_contracts.errors import InputError
from ..export.targets import new_file
from ..lake.workspace import Workspace
from .as_html import as_html
from .as_markdown import as_markdown
from .composing import compose

_RENDERINGS = {".html": as_html, ".md": as_markdown}


def write_brief(
    workspace: Workspace, corpora: Sequence[str], to: Path, since: str | None, experiment: str | None, unmasked: bool
) -> None:
    if not (render := _RENDERINGS.get(to.suffix.lower())):
        raise InputError(f"{to}: the name gives the format. End it in .html or .md. For a PDF, print the .html.")
    page = render(compose(workspace, corpora, since, experiment, unmasked))
    with new_file(to) as path:
        path.write_text(page, encoding="utf-8")
