"""Runs steps in this process, with no Prefect or Dask."""

from knockon.tasks.step import with_upstream


def run_here(plan):
    """Makes all that `plan` calls for, one step after another, and returns the final plan."""
    while True:
        steps = with_upstream(plan())
        for step in (step for step in steps if not step.done):
            step.run()
            if step.shapes_plan:
                break
        else:
            return steps
