"""Shows how a cause leads to an effect: a published graph, or one that is asked for now."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import read_experiment, validated
from ..adapters.warehouse.lookup import Break, DrawnEdge, KeyEvent, Published
from ..data_contracts.errors import InputError, KnockonError
from ..data_contracts.experiment.experiment import Experiment, suggestion
from ..data_contracts.experiment.graphs import GraphsSpec, Matcher
from ..data_contracts.experiment.models import ModelSpec
from ..flows.environment import set_library_defaults
from ..flows.single import build_one, check_links
from ..models.graphs.findings import Finding
from ..models.graphs.graph import Pair
from ..models.graphs.metrics import measure
from .terminal import console, plain, say
from .tree import trees
from .verdicts import evidence_tree, remarks

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def show_published(found: Published) -> None:
    origin = f"{found.model}, {found.method}, {found.mode}, from the experiment {found.experiment}"
    _show(found.links, found.link_findings, origin)
    _show_evidence(found.pair_findings, found.link_findings, found.breaks, found.key_events)
    if found.stale:
        say("This graph is stale: it is from an earlier run, since the model gave no new one.", "bold")
    if found.other_models:
        say(f"Other graphs of this pair, for --model: {', '.join(found.other_models)}")


def show_new(
    pair: tuple[str, str], wanted: dict[str, Any], file: Path | None, url: str | None, workspace: Workspace
) -> None:
    """`wanted` holds the model, method, mode, iterations and seed; None stands for the default."""
    set_library_defaults()
    experiment = read_experiment(file) if file else None
    models = _models(wanted["model"], experiment, url)
    given = {key: wanted[key] for key in ("method", "mode", "iterations") if wanted[key] is not None}
    seeds = {} if wanted["seed"] is None else {"seeds": [wanted["seed"]]}
    spec = validated(GraphsSpec, {**given, **seeds, "models": list(models)}, "explain")
    console(stderr=True).print(plain(f"Asking {', '.join(models)} …"))
    graph = asyncio.run(build_one(Pair(*pair), models, spec, workspace))
    if not graph.edges:
        raise KnockonError(f"The replies make no graph: {graph.failure}. Try another --seed, --method or --model.")
    links = [DrawnEdge(edge.cause, edge.effect, len(edge.chains), edge.origin) for edge in graph.edges]
    stated = [(edge.cause, edge.effect) for edge in graph.edges if edge.origin == "model"]
    checked: list[Finding] = []
    if experiment and experiment.reference:
        sections = experiment.graphs or [spec]
        matchers: set[Matcher] = {matcher for section in sections for matcher in section.chosen_matchers}
        checked = check_links([pair, *stated], experiment, sorted(matchers), workspace)
    of_links = [finding for finding in checked if (finding.cause, finding.effect) in stated]
    _show(links, of_links, f"{', '.join(models)}, {spec.method}, {spec.mode}")
    _show_evidence([finding for finding in checked if (finding.cause, finding.effect) == pair], of_links)


def _models(name: str | None, experiment: Experiment | None, url: str | None) -> dict[str, ModelSpec]:
    if experiment:
        known = [*experiment.models, *experiment.crowds]
        name = name or (known[0] if len(known) == 1 else "")
        if name not in known:
            raise InputError(f"--model must name a model or crowd of the experiment. {suggestion(name, known)}")
        return {member: experiment.models[member] for member in experiment.members(name)}
    if url and not name:
        raise InputError("--url needs --model, the name under which the server offers its model.")
    name = name or DEFAULT_MODEL
    return {name: validated(ModelSpec, {"name": name, "url": url}, "explain")}


def _show(links: Sequence[DrawnEdge], found: Sequence[Finding], origin: str) -> None:
    for tree in trees(links, found):
        console().print(tree)
    metrics = measure((link.cause, link.effect) for link in links)
    depth = "a cycle" if metrics.has_cycle else f"longest path {metrics.longest_path}"
    say(
        f"\n{metrics.nodes} events, {metrics.edges} links, {depth}, density {metrics.density:.3f}, "
        f"connectivity {metrics.connectivity:.3f} ({origin})"
    )


def _show_evidence(
    of_pair: Sequence[Finding],
    of_links: Sequence[Finding],
    breaks: Sequence[Break] = (),
    key_events: Sequence[KeyEvent] = (),
) -> None:
    shown = [evidence_tree(finding, "The pair: ") for finding in of_pair]
    shown += [evidence_tree(finding) for finding in of_links if finding.paths and finding not in of_pair]
    for tree in shown:
        console().print("", tree)
    if lines := list(remarks(of_links, breaks, key_events)):
        say("\n" + "\n".join(lines))
