"""The causal-graph half: from pairs to graphs, metrics and verdicts."""

import math
from dataclasses import replace
from functools import partial

from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access
from ..tasks.graphs.asking import ask
from ..tasks.graphs.assembling import assemble_graphs
from ..tasks.graphs.shards import Shard, shard_rounds
from .dispatch import Dispatcher, Job
from .plan import Plan

# Bounds a worker's memory.
_DRAFTS_PER_JOB = 2000


def causal_graphs(plan: Plan, run_id: str, workers: Dispatcher) -> None:
    ask_models(plan, run_id, workers)
    build_graphs(plan, workers)
    workers.run_steps("Tabulating graphs", plan.graph_steps.tables)
    workers.run_steps("Matching events to the references", plan.graph_steps.matches)
    workers.run_steps("Checking links against the references", plan.graph_steps.verdicts)
    workers.run_steps("Summarising graphs", plan.graph_steps.summaries)


def ask_models(plan: Plan, run_id: str, workers: Dispatcher) -> None:
    budget, capacity = plan.experiment.budget, workers.capacity
    models = {
        name: Access(plan.experiment.models[name], member.identity)
        for name, member in plan.graphs.members.items()
        if member.identity
    }

    def job(shard: Shard) -> Job[dict[str, str]]:
        gpus = capacity.grant(shard.gpus)
        work = partial(ask, shard, plan.workspace, run_id, budget, gpus)
        return Job(f"Asking {', '.join(shard.models)}", work, gpus, uses_model=shard.is_embedded)

    if budget.is_set:  # one shard at a time, so that each knows what is left
        whole = replace(capacity, workers=1, machines=1, gpus=(max(capacity.gpus, default=0),))
        rounds = [[shard] for shards in shard_rounds(plan.missing_drafts(), models, whole) for shard in shards]
    else:
        rounds = shard_rounds(plan.missing_drafts(), models, capacity)
    results = [failures for shards in rounds for failures in workers.run([job(shard) for shard in shards])]
    plan.note_failures({key: reason for failures in results for key, reason in failures.items()})
    CallStore(plan.workspace.calls).compact()


def build_graphs(plan: Plan, workers: Dispatcher) -> None:
    recipes, index = plan.missing_graphs(), plan.draft_index()
    needed = math.ceil(sum(len(recipe.drafts) for recipe in recipes) / _DRAFTS_PER_JOB)
    count = min(len(recipes), math.ceil(needed / workers.capacity.workers) * workers.capacity.workers)
    jobs = []
    for shard in (recipes[i::count] for i in range(count)):
        drafts = {key: index[key] for recipe in shard for _, key in recipe.drafts}
        jobs.append(Job("Building graphs", partial(assemble_graphs, shard, drafts, plan.workspace.lake)))
    workers.run(jobs)
