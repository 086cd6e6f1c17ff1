"""What each new row is expected to hold: the rules of its table's contract, and a plausible time."""

# pyright: reportPrivateImportUsage=false

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import great_expectations.expectations as gxe
from great_expectations.expectations.metadata_types import FailureSeverity

from ...adapters.lake.records import now
from ...data_contracts.table import Column, Table
from ...data_contracts.tables.tweets import TWEETS
from .expectations import Rule, Suite
from .scope import Scope

# Holds the name of a row's first required column that is null. One expectation on it does the work of one for
# each column, and bulky text is never loaded.
_MISSING = "missing_column"
# Before any post. A zero, or seconds read as milliseconds, gives 1970.
_EARLIEST = datetime(1980, 1, 1)


def contract_suites(scope: Scope, tables: Sequence[Table]) -> Iterator[Suite]:
    for table in tables:
        rules = [rule for column in table.columns for rule in _rules(column)]
        if table is TWEETS:
            rules.append(_plausible_times())
        columns = dict.fromkeys(f'"{rule.expectation.column}"' for rule in rules)  # pyright: ignore[reportAttributeAccessIssue]
        # The library takes NaN for null, which passes every range.
        nulls = [f"""WHEN "{c.name}" IS NULL THEN '{c.name}'""" for c in table.columns if not c.nullable]
        nulls += [f"""WHEN isnan("{c.name}") THEN '{c.name}'""" for c in table.columns if c.maximum and not c.nullable]
        selected = ", ".join([f"CASE {' '.join(nulls)} END AS {_MISSING}", *columns])
        rows = scope.connection.execute(f"SELECT {selected} FROM ({scope.select(table.name, scope.added)})").df()
        filled = Rule("required columns are filled", gxe.ExpectColumnValuesToBeNull(column=_MISSING))
        yield Suite(table.name, f"{table.name}: {len(rows):,} new rows", rows, [filled, *rules])


def _rules(column: Column) -> Iterator[Rule]:
    name, low, high = column.name, column.minimum, column.maximum
    if low is not None or high is not None:
        bounds = [f"{word} {bound:g}" for word, bound in (("at least", low), ("at most", high)) if bound is not None]
        between = gxe.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high)
        yield Rule(f"{name} is {' and '.join(bounds)}", between)
    if column.one_of:
        in_set = gxe.ExpectColumnValuesToBeInSet(column=name, value_set=list(column.one_of))
        yield Rule(f"{name} is one of {', '.join(column.one_of)}", in_set)


def _plausible_times() -> Rule:
    latest = (now() + timedelta(days=1)).replace(microsecond=0)  # a local time may have been read as UTC
    return Rule(
        f"posted_at is after {_EARLIEST.year} and not in the future",
        gxe.ExpectColumnValuesToBeBetween(
            column="posted_at", min_value=_EARLIEST, max_value=latest, severity=FailureSeverity.WARNING
        ),
        advice="Check the column that times are read from, and its unit.",
    )
