"""The steps that check an experiment's links and pairs against one reference."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ...data_contracts.tables import validity
from ..graphs.tabulating import Tabulated
from ..step import Step, Unkeyed
from .judging import judge_links
from .known import list_known_cascades
from .matchers import Fuzzy, Judge, Retrieval
from .validating import validate_graphs, validate_pairs

_VERSION = 4


def known_cascades(reference: Step) -> Step:
    return Step(
        reference.lake,
        validity.KNOWN_CASCADES.name,
        version=1,
        subject=reference.subject,
        title=f"list the cascades that {reference.constants['reference']} knows",
        inputs={},
        work=list_known_cascades,
        arguments=(reference,),
        tables=(validity.KNOWN_CASCADES.name,),
        constants=reference.constants,
    )


def verdict_steps(
    reference: Step, matcher: Judge, tables: Sequence[Tabulated], pairs: Mapping[str, Step]
) -> Iterator[Step]:
    """One step judges every distinct link, and the others hand its verdicts out."""
    is_for_all = isinstance(matcher, Retrieval)
    sets = [graphs for graphs in tables if matcher.name in graphs.matchers or (is_for_all and graphs.matchers)]
    graph_steps = sorted((graphs.step for graphs in sets), key=lambda step: step.key)
    constants = {"reference": reference.constants["reference"], "matcher": matcher.name}
    subject = f"{constants['reference']} ({matcher.name})"
    judged = Step(
        reference.lake,
        validity.EVENT_MATCHES.name,
        _VERSION,
        subject=subject,
        title=f"judge links by {subject}",
        inputs=matcher.identity,
        work=judge_links,
        arguments=(matcher, reference, graph_steps, [pairs[dataset] for dataset in sorted(pairs)]),
        tables=(validity.EVENT_MATCHES.name, validity.EVENT_OPPOSITES.name, validity.EVIDENCE_PATHS.name),
        constants=constants,
        uses_model=not isinstance(matcher, Fuzzy),
        memos=matcher.memos,
    )
    yield judged

    # A link's verdict is the same whatever other links were judged with it.
    inputs = {**matcher.identity, "reference": reference.key}
    verdicts = partial(Step, reference.lake, "verdicts", _VERSION, inputs=inputs, title=f"give verdicts by {subject}")
    for graphs in sets:
        yield verdicts(
            subject=f"graphs against {subject}",
            partition=graphs.step.subject,
            work=validate_graphs,
            arguments=(graphs.step, Unkeyed(pairs[graphs.dataset]), Unkeyed(judged)),
            tables=(validity.LINK_VERDICTS.name, validity.KEY_EVENTS.name, validity.CHANCE_VERDICTS.name),
            constants=constants,
        )
    for dataset, step in pairs.items():
        yield verdicts(
            subject=f"pairs against {subject}",
            partition=dataset,
            work=validate_pairs,
            arguments=(step, Unkeyed(judged), not isinstance(matcher, Fuzzy)),
            tables=(validity.PAIR_VERDICTS.name,),
            constants={**constants, "dataset": dataset},
        )
