"""The tweet half: from tweets to scored links, cascades, and the pairs that are made of them."""

from itertools import groupby

from ..data_contracts.tables.sources import SOURCE_ROWS
from .dispatch import Dispatcher
from .ledger import Run
from .plan import Plan
from .tweet_steps import ACTIVITIES


def cast(plan: Plan, run: Run, workers: Dispatcher) -> None:
    """`ACTIVITIES` names the steps, in their order."""
    for activity, group in groupby(plan.tweets.steps, key=lambda step: ACTIVITIES[step.stage]):
        steps = list(group)
        workers.run_steps(activity, steps)
        if any(SOURCE_ROWS.name in step.tables and step.needs for step in steps):  # corrections
            run.check_sources(plan)
