"""Has Great Expectations validate rows, and words its results as checks."""

# The library does not declare the exports that its documentation names.
# pyright: reportPrivateImportUsage=false

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import great_expectations as gx
import numpy as np
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations import Expectation

from .check import Check

# Its modules set their own log levels, and Prefect's handler would print their chatter.
logging.getLogger("great_expectations").addHandler(logging.NullHandler())
logging.getLogger("great_expectations").propagate = False


@dataclass(frozen=True)
class Rule:
    name: str
    # With the severity "warning", it does not stop a run from publishing.
    expectation: Expectation
    # How to say a sum or a mean that it observed, as a format.
    wording: str = "{:,.0f}"
    # What to say as well if it fails.
    advice: str = ""


@dataclass(frozen=True)
class Suite:
    table: str
    title: str
    rows: pd.DataFrame
    rules: list[Rule]


def validate(*suites: Iterable[Suite]) -> tuple[list[Check], dict[str, Any]]:
    """The checks, and the library's own results by their suites' titles."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("results").add_dataframe_asset("rows")
    definition = asset.add_batch_definition_whole_dataframe("whole")
    checks, validations = [], {}
    for suite in chain(*suites):
        for number, rule in enumerate(suite.rules):
            rule.expectation.meta = {"rule": number}
        expectations = gx.ExpectationSuite(suite.table, [rule.expectation for rule in suite.rules])
        batch = definition.get_batch({"dataframe": suite.rows})
        validations[suite.title] = batch.validate(expectations, result_format="BASIC")
        for outcome in validations[suite.title].results:
            # Its pages cannot print NumPy's floats.
            if isinstance(observed := outcome.result.get("observed_value"), np.generic):
                outcome.result["observed_value"] = observed.item()
            checks.append(_check(suite, outcome))
    return checks, validations


def _check(suite: Suite, outcome: Any) -> Check:
    rule, result = suite.rules[outcome.expectation_config.meta["rule"]], outcome.result
    if "observed_value" in result:
        observed = rule.wording.format(result["observed_value"])
    elif "unexpected_count" in result:
        observed = f"{result['unexpected_count']:,} of {len(suite.rows):,} rows break it"
        if examples := result.get("partial_unexpected_list"):
            observed += f", such as {examples[0]!r}" if isinstance(examples[0], str) else f", such as {examples[0]}"
    else:
        return Check(suite.table, rule.name, False, f"the check could not be made: {outcome.exception_info}")
    if outcome.success:
        return Check(suite.table, rule.name, True, observed)
    warns = rule.expectation.severity == "warning"
    return Check(suite.table, rule.name, warns, f"{observed}. {rule.advice}" if rule.advice else observed, warns)
