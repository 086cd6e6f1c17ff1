"""Set-ups: each `[[graphs]]` section spelled out for each of its models and seeds."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...adapters.lake.fingerprint import fingerprint
from ...adapters.llm.backend import ModelUnavailable
from ...adapters.llm.connect import Access
from ...adapters.llm.identities import Identities
from ...adapters.llm.identity import ModelIdentity
from ...data_contracts.experiment.experiment import Experiment
from ...data_contracts.experiment.graphs import GraphsSpec, Matcher
from ...models.graphs.methods import prompt_hash
from ..inputs.pairs import Ingested


@dataclass(frozen=True)
class Member:
    name: str
    # None for recorded chains, which are in `recorded` by data set.
    access: Access | None
    recorded: Mapping[str, Ingested] = field(default_factory=dict)
    # Why the model cannot be asked, where its identity could not be resolved.
    problem: str | None = None

    @cached_property
    def key(self) -> str:
        files = (digest for source in self.recorded.values() for _, digest in source.step.inputs["files"])
        return self.access.identity.key if self.access else fingerprint(sorted(files))

    @property
    def revision(self) -> str | None:
        return self.access.identity.revision if self.access else self.key


@dataclass(frozen=True)
class Setup:
    model: str
    members: tuple[Member, ...]
    crowd: str | None
    section: GraphsSpec
    seed: int | None  # None where nothing is generated
    datasets: tuple[str, ...]
    matchers: tuple[Matcher, ...]

    @property
    def is_live(self) -> bool:
        return self.seed is not None

    @property
    def teams(self) -> list[tuple[Member, ...]]:
        return self.section.teams(self.members)

    @cached_property
    def prompt_hash(self) -> str | None:
        return prompt_hash(self.section) if self.is_live else None

    @cached_property
    def hyperparameters(self) -> dict[str, Any]:
        return self.section.relevant() if self.is_live else {}

    @cached_property
    def ingredients(self) -> dict[str, Any]:
        return {
            "model": [(member.name, member.key) for member in self.members],
            "prompts": self.prompt_hash,
            "settings": [self.hyperparameters, self.crowd, self.section.min_agreement],
            "mode": self.section.mode,
            "seed": self.seed,
        }

    @cached_property
    def id(self) -> str:
        return fingerprint(self.model, self.section.method, self.ingredients)[:12]

    @property
    def title(self) -> str:
        details = [self.section.method, self.section.mode]
        if self.section.method == "mcts":
            details.append(f"{self.section.iterations} iterations")
        if self.crowd == "collaborative":
            details.append(self.crowd)
        if self.is_live and len(self.section.seeds) > 1:
            details.append(f"seed {self.seed}")
        return f"{self.model} ({', '.join(details)})"

    def row(self) -> dict[str, Any]:
        """Its row in `setups`, but for `bans_applied`, which only the calls can tell."""
        live = [member.access.identity for member in self.members if member.access]
        revisions = [member.revision for member in self.members]
        return {
            "setup_id": self.id,
            "method": self.section.method,
            "model": self.model,
            "mode": self.section.mode,
            "members": [member.name for member in self.members],
            "model_name": " + ".join(identity.name for identity in live) or None,
            "model_revision": " + ".join(r or "unknown" for r in revisions) if any(revisions) else None,
            "model_key": fingerprint([member.key for member in self.members]),
            "source": "recorded" if not live else "live" if len(live) == len(self.members) else "mixed",
            "crowd": self.crowd,
            "min_agreement": self.section.min_agreement,
            "iterations": self.section.iterations if self.section.method == "mcts" else None,
            "seed": self.seed,
            "prompt_hash": self.prompt_hash,
            "settings": json.dumps(self.hyperparameters, sort_keys=True),
            "stale": False,
        }


def resolve_setups(
    experiment: Experiment,
    identities: Identities,
    recorded: Mapping[str, Mapping[str, Ingested]],
    datasets: Collection[str],
) -> list[Setup]:
    """Sections that describe the same set-up are merged. Only the given data sets are to be had."""
    used = dict.fromkeys(member for s in experiment.graphs for name in s.models for member in experiment.members(name))
    members = {
        name: Member(name, None, recorded[name]) if name in recorded else _live(name, experiment, identities)
        for name in used
    }
    setups: dict[str, Setup] = {}
    for setup in _spelled_out(experiment, members):
        known = setups.get(setup.id, setup)
        setups[setup.id] = replace(
            known,
            datasets=tuple(name for name in dict.fromkeys(known.datasets + setup.datasets) if name in datasets),
            matchers=tuple(dict.fromkeys(known.matchers + setup.matchers)),
        )
    return [setup for setup in setups.values() if setup.datasets]


def _live(name: str, experiment: Experiment, identities: Identities) -> Member:
    spec = experiment.models[name]
    try:
        return Member(name, Access(spec, identities.of(spec)))
    except ModelUnavailable as error:
        return Member(name, Access(spec, ModelIdentity(str(spec.name), None, "unresolved")), problem=str(error))


def _spelled_out(experiment: Experiment, members: Mapping[str, Member]) -> Iterator[Setup]:
    for section in experiment.graphs:
        for name in section.models:
            team = tuple(members[member] for member in experiment.members(name))
            crowd = section.crowd if name in experiment.crowds else None
            for seed in section.seeds if any(member.access for member in team) else [None]:
                yield Setup(name, team, crowd, section, seed, experiment.datasets(section), section.chosen_matchers)
