import argparse
import asyncio
from collections.abc import Sequence

from ...adapters.lake.workspace import Workspace
from ...adapters.progress import listening
from ...adapters.readers.experiment_file import read_experiment, validated
from ...adapters.warehouse.lookup import Break, KeyEvent, Link, find_graph
from ...data_contracts.errors import InputError, KnockonError
from ...data_contracts.experiment.experiment import Experiment, suggestion
from ...data_contracts.experiment.graphs import GraphsSpec, Matcher
from ...data_contracts.experiment.models import ModelSpec
from ...flows.environment import set_library_defaults
from ...flows.single import build_one, check_links
from ...flows.watcher import warnings_to
from ...models.graphs.findings import Finding
from ...models.graphs.graph import Pair
from ...models.graphs.metrics import measure
from ..evidence import evidence_tree, remarks
from ..progress import ProgressDisplay
from ..terminal import console, plain, say
from ..tree import trees

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.at(options.home)
    wanted = {key: getattr(options, key) for key in ("model", "method", "mode", "iterations", "seed")}
    asks_anew = options.experiment or options.url
    if not asks_anew and (found := find_graph(workspace, options.cause, options.effect, wanted)):
        origin = f"{found.model}, {found.method}, {found.mode}, from the experiment {found.experiment}"
        _show(found.links, found.link_findings, origin)
        _show_evidence(found.pair_findings, found.link_findings, found.breaks, found.key_events)
        if found.other_models:
            say(f"Other graphs of this pair, for --model: {', '.join(found.other_models)}")
        return 0

    set_library_defaults()
    experiment = read_experiment(options.experiment) if options.experiment else None
    models = _models(options, experiment)
    given = {key: wanted[key] for key in ("method", "mode", "iterations") if wanted[key] is not None}
    seeds = {} if options.seed is None else {"seeds": [options.seed]}
    spec = validated(GraphsSpec, {**given, **seeds, "models": list(models)}, "explain")
    console(stderr=True).print(plain(f"Asking {', '.join(models)} …"))
    with listening(warnings_to(ProgressDisplay())):
        graph = asyncio.run(build_one(Pair(options.cause, options.effect), models, spec, workspace))
    if not graph.edges:
        raise KnockonError(f"The replies make no graph: {graph.failure}. Try another --seed, --method or --model.")
    links = [Link(edge.cause, edge.effect, len(edge.chains), edge.origin) for edge in graph.edges]
    pair, stated = (options.cause, options.effect), [(e.cause, e.effect) for e in graph.edges if e.origin == "model"]
    checked: list[Finding] = []
    if experiment and experiment.reference:
        sections = experiment.graphs or [spec]
        matchers: set[Matcher] = {matcher for section in sections for matcher in section.chosen_matchers}
        with listening(warnings_to(ProgressDisplay())):
            checked = check_links([pair, *stated], experiment.reference, sorted(matchers), workspace)
    of_links = [finding for finding in checked if (finding.cause, finding.effect) in stated]
    _show(links, of_links, f"{', '.join(models)}, {spec.method}, {spec.mode}")
    _show_evidence([finding for finding in checked if (finding.cause, finding.effect) == pair], of_links)
    return 0


def _models(options: argparse.Namespace, experiment: Experiment | None) -> dict[str, ModelSpec]:
    if experiment:
        known = [*experiment.models, *experiment.crowds]
        name = options.model or (known[0] if len(known) == 1 else "")
        if name not in known:
            raise InputError(f"--model must name a model or crowd of {options.experiment}. {suggestion(name, known)}")
        return {member: experiment.models[member] for member in experiment.members(name)}
    if options.url and not options.model:
        raise InputError("--url needs --model, the name under which the server offers its model.")
    name = options.model or DEFAULT_MODEL
    return {name: validated(ModelSpec, {"name": name, "url": options.url}, "explain")}


def _show(links: Sequence[Link], found: Sequence[Finding], origin: str) -> None:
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
