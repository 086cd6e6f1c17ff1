"""Great Expectations suites, derived from the contracts."""

from collections.abc import Iterator
from typing import Any

import duckdb
import great_expectations as gx
import great_expectations.expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig

from ...data_contracts.table import Column, Table
from .check import Check


def suite_of(table: Table) -> dict[str, gxe.Expectation]:
    return {f"{c.name} {rule}": expectation for c in table.columns for rule, expectation in _expectations(c)}


def _expectations(column: Column) -> Iterator[tuple[str, gxe.Expectation]]:
    name, low, high = column.name, column.minimum, column.maximum
    if not column.nullable:
        yield "is never null", gxe.ExpectColumnValuesToNotBeNull(column=name)
    if low is not None or high is not None:
        bounds = [
            f"{word} {bound:g}" for word, bound in (("at least", low), ("at most", high)) if bound is not None
        ]
        yield (
            f"is {' and '.join(bounds)}",
            gxe.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high),
        )
    if column.one_of:
        yield (
            f"is one of {', '.join(column.one_of)}",
            gxe.ExpectColumnValuesToBeInSet(column=name, value_set=list(column.one_of)),
        )


def check_expectations(connection: duckdb.DuckDBPyConnection, tables: list[Table]) -> Iterator[Check]:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("results").add_dataframe_asset("rows")
    definition = asset.add_batch_definition_whole_dataframe("whole")
    for table in tables:
        rows = connection.sql(f"SELECT {', '.join(map(_checked_form, table.columns))} FROM {table.name}").df()
        expectations = suite_of(table)
        for name, expectation in expectations.items():
            expectation.meta = {"name": name}
        suite = gx.ExpectationSuite(table.name, list(expectations.values()))
        for outcome in (
            definition.get_batch({"dataframe": rows}).validate(suite, result_format="BASIC").results
        ):
            name = outcome.expectation_config.meta["name"]  # pyright: ignore[reportOptionalMemberAccess, reportOptionalSubscript]
            yield Check(table.name, name, bool(outcome.success), _observed(outcome, len(rows)))


def _checked_form(column: Column) -> str:
    """Where only presence is checked, a flag stands in for the value: requests and tweets are bulky."""
    if column.one_of or column.type in ("integer", "number"):
        return f'"{column.name}"'
    return f'if("{column.name}" IS NULL, NULL, 1::FLOAT) AS "{column.name}"'


def _observed(outcome: Any, rows: int) -> str:
    if "unexpected_count" not in outcome.result:
        return f"the check could not be made: {outcome.exception_info}"
    observed = f"{outcome.result['unexpected_count']:,} of {rows:,} rows break it"
    if examples := outcome.result.get("partial_unexpected_list"):
        observed += f", such as {examples[0]!r}"
    return observed
