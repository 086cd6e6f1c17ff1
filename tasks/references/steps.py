"""The steps that check an experiment's links and pairs against its references."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ...data_contracts.experiment.graphs import Matcher
from ...data_contracts.tables.validity import (
    EVENT_MATCHES,
    EVENT_OPPOSITES,
    EVIDENCE_PATHS,
    KEY_EVENTS,
    LINK_VERDICTS,
    PAIR_VERDICTS,
)
from ..graphs.plan import GraphPlan
from ..step import Step
from .judging import judge_links
from .matchers import matcher_for
from .validating import validate_graphs, validate_pairs

_VERSION = 3


def verdict_steps(
    plan: GraphPlan, tables: Sequence[Step], revision_of: Callable[[str], str]
) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    """One step for each reference and matcher judges every distinct link, and the others hand its verdicts out.

    `tables` holds the step of each of `plan.sets`.
    """
    names: set[Matcher] = {name for setup in plan.setups for name in setup.matchers} if plan.setups else {"semantic"}
    groups = [
        list(_steps(plan, tables, reference, name, revision_of))
        for reference in (plan.references if plan.pairs else ())
        for name in sorted(names)
    ]
    return tuple(group[0] for group in groups), tuple(step for group in groups for step in group[1:])


def _steps(
    plan: GraphPlan, tables: Sequence[Step], reference_name: str, name: Matcher, revision_of: Callable[[str], str]
) -> Iterator[Step]:
    reference = plan.references[reference_name].step
    matcher = matcher_for(name, reference.lake, reference.key, revision_of)
    sets = [(graphs, step) for graphs, step in zip(plan.sets, tables, strict=True) if name in graphs.setup.matchers]
    graph_steps = sorted((step for _, step in sets), key=lambda step: step.key)
    pair_steps = {dataset: source.step for dataset, source in sorted(plan.pairs.items())}
    labels = {"reference": reference_name, "matcher": name}
    judged = Step(
        reference.lake,
        EVENT_MATCHES.name,
        _VERSION,
        subject=f"{reference_name} ({name})",
        inputs=matcher.identity,
        work=partial(
            judge_links,
            matcher,
            reference.folder,
            [step.folder for step in graph_steps],
            [step.folder for step in pair_steps.values()],
        ),
        needs=(reference, *graph_steps, *pair_steps.values()),
        tables=(EVENT_MATCHES.name, EVENT_OPPOSITES.name, EVIDENCE_PATHS.name),
        constants=labels,
        uses_model=name == "semantic",
        memos=matcher.memos,
    )
    yield judged

    # These read `judged` without needing it: a link's verdict is the same whatever other links were judged with it.
    verdicts = partial(Step, reference.lake, "verdicts", _VERSION, inputs=matcher.identity)
    for graphs, step in sets:
        pairs = pair_steps[graphs.dataset]
        yield verdicts(
            subject=f"{graphs.subject} against {judged.subject}",
            work=partial(validate_graphs, step.folder, pairs.folder, judged.folder),
            needs=(step, reference),
            tables=(LINK_VERDICTS.name, KEY_EVENTS.name),
            constants=labels,
        )
    for dataset, pairs in pair_steps.items():
        yield verdicts(
            subject=f"the pairs of {dataset} against {judged.subject}",
            work=partial(validate_pairs, pairs.folder, judged.folder, name == "semantic"),
            needs=(pairs, reference),
            tables=(PAIR_VERDICTS.name,),
            constants={**labels, "dataset": dataset},
        )
