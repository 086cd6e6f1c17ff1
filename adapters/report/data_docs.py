"""An audit's Data Docs: the tables that Great Expectations renders of its results, in a page that fetches nothing."""

# pyright: reportPrivateImportUsage=false, reportOptionalMemberAccess=false

import html
from collections.abc import Mapping, Sequence
from typing import Any

from great_expectations.render.renderer.content_block import ValidationResultsTableContentBlockRenderer
from great_expectations.render.view import DefaultJinjaComponentView

from ...models.masking import masked
from ..lake.atomic import write_text
from ..lake.records import RunRecord
from ..lake.workspace import Workspace
from ..warehouse.query import Answer
from .paths import data_docs_path
from .templates import page_file, render


def write_data_docs(
    workspace: Workspace, record: RunRecord, checks: Sequence[Any], validations: Mapping[str, Any]
) -> None:
    """Replaces the experiment's page."""
    view = DefaultJinjaComponentView()
    ordered = sorted(validations.items(), key=lambda item: item[1].success)
    suites = [(title, validation.statistics, _table(view, validation.results)) for title, validation in ordered]
    rows = [
        ("warning" if c.warning else "passed" if c.success else "failed", c.table_name, c.check_name, c.observed)
        for c in sorted(checks, key=lambda check: (check.success, not check.warning))
    ]
    columns = ["Outcome", "Table", "Check", "Found"]
    troubles = Answer(columns, [row for row in rows if row[0] != "passed"])
    style = page_file("page.css") + page_file("data_docs.css")
    page = render(
        "data_docs.html", run=record, troubles=troubles, checks=Answer(columns, rows), suites=suites, style=style
    )
    write_text(data_docs_path(workspace, record.experiment), page)


def _table(view: DefaultJinjaComponentView, results: list[Any]) -> str:
    for outcome in results:
        # The library writes these into the page as they are. They are the only text of a user's that it is given.
        if values := outcome.result.get("partial_unexpected_list"):
            outcome.result["partial_unexpected_list"] = [html.escape(masked(str(value))) for value in values]
    table = ValidationResultsTableContentBlockRenderer.render(results, include_column_name=True)
    return view.render({"content_block": table.to_json_dict()})
