"""The CaST half: from tweets to scored causal links."""

from .dispatch import Dispatcher
from .plan import Plan


def cast(plan: Plan, workers: Dispatcher) -> None:
    workers.run_steps("Finding events and places", plan.cast.events)
    workers.run_steps("Embedding tweets", plan.cast.embeddings)
    workers.run_steps("Training classifiers", plan.cast.training)
    workers.run_steps("Scoring tweets", plan.cast.scoring)
