"""Which results a run with failed steps publishes: all that is whole, and never fewer than before."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from ...adapters.lake.records import Part
from .. import calls
from ..step import Step


def whole_parts(done: Sequence[Part], blocked: Iterable[Step], earlier: Sequence[Part]) -> list[Part]:
    """A branch that a failure cut short keeps its earlier results, all of them, where it would otherwise lose some.

    A branch is a set of corpora, classifiers and graphs whose tables refer to each other.
    """
    import networkx as nx

    cut_short = [_subjects(step.stage, step.constants) for step in blocked if step.tables]
    ties = nx.Graph()
    for subjects in (*cut_short, *map(_subjects_of, (*done, *earlier))):
        nx.add_path(ties, subjects)
    supplied = {(part.table, *_subjects_of(part)) for part in done}
    losing = {_subjects_of(part)[0] for part in earlier if (part.table, *_subjects_of(part)) not in supplied}
    failing = {subjects[0] for subjects in cut_short}
    kept = set().union(*(branch for branch in nx.connected_components(ties) if branch & losing and branch & failing))
    return [
        *(part for part in done if _subjects_of(part)[0] not in kept),
        *(part for part in earlier if _subjects_of(part)[0] in kept),
    ]


def _subjects_of(part: Part) -> list[str]:
    return _subjects(PurePosixPath(part.path).parent.parent.name, part.labels)


def _subjects(stage: str, constants: Mapping[str, str]) -> list[str]:
    subjects = [f"{name} {constants[name]}" for name in ("corpus", "classifier") if name in constants]
    source = constants.get("source", "")
    if source.startswith("corpora."):
        subjects.append(f"corpus {source.removeprefix('corpora.').removesuffix('.corrections')}")
    if stage in (*calls.ASKING_STAGES, calls.STAGE):
        subjects.append("calls about posts")
    if "dataset" in constants or not subjects:
        subjects.append("graphs")
    return sorted(set(subjects))
