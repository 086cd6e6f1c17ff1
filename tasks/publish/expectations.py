"""Great Expectations suites, derived from the contracts."""

# The library does not declare the exports that its documentation names.
# pyright: reportPrivateImportUsage=false

import logging
from collections.abc import Iterator
from typing import Any

import duckdb
import great_expectations as gx
import great_expectations.expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig

from ...data_contracts.table import Column, Table
from .check import Check

# Its modules set their own log levels, and Prefect's handler would print their chatter.
logging.getLogger("great_expectations").addHandler(logging.NullHandler())
logging.getLogger("great_expectations").propagate = False


# Holds the name of a row's first required column that is null. One expectation on it does the work of one for
# each column, at a twentieth of a second apiece, and bulky text is never loaded.
_MISSING = "missing_column"


def suite_of(table: Table) -> dict[str, gxe.Expectation]:
    suite: dict[str, gxe.Expectation] = {"required columns are filled": gxe.ExpectColumnValuesToBeNull(column=_MISSING)}
    return suite | {f"{c.name} {rule}": expectation for c in table.columns for rule, expectation in _expectations(c)}


def _expectations(column: Column) -> Iterator[tuple[str, gxe.Expectation]]:
    name, low, high = column.name, column.minimum, column.maximum
    if low is not None or high is not None:
        bounds = [f"{word} {bound:g}" for word, bound in (("at least", low), ("at most", high)) if bound is not None]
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
        rows = connection.execute(_checked_columns(table)).df()
        expectations = suite_of(table)
        for name, expectation in expectations.items():
            expectation.meta = {"name": name}
        suite = gx.ExpectationSuite(table.name, list(expectations.values()))
        for outcome in definition.get_batch({"dataframe": rows}).validate(suite, result_format="BASIC").results:
            name = outcome.expectation_config.meta["name"]  # pyright: ignore[reportOptionalMemberAccess, reportOptionalSubscript]
            yield Check(table.name, name, bool(outcome.success), _observed(outcome, len(rows)))


def _checked_columns(table: Table) -> str:
    nulls = " ".join(f"""WHEN "{c.name}" IS NULL THEN '{c.name}'""" for c in table.columns if not c.nullable)
    ruled = [f'"{c.name}"' for c in table.columns if c.one_of or c.minimum is not None or c.maximum is not None]
    return f"SELECT {', '.join([f'CASE {nulls} END AS {_MISSING}', *ruled])} FROM {table.name}"


def _observed(outcome: Any, rows: int) -> str:
    if "unexpected_count" not in outcome.result:
        return f"the check could not be made: {outcome.exception_info}"
    observed = f"{outcome.result['unexpected_count']:,} of {rows:,} rows break it"
    if examples := outcome.result.get("partial_unexpected_list"):
        observed += f", such as {examples[0]!r}"
    return observed
