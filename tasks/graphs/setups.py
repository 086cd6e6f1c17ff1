"""Set-ups: each `[[graphs]]` section spelled out for each of its models and seeds."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...adapters.lake.fingerprint import fingerprint
from ...adapters.llm.identity import ModelIdentity
from ...data_contracts.experiment.experiment import Experiment
from ...data_contracts.experiment.graphs import GraphsSpec, Matcher
from ...models.graphs.methods import prompt_hash


@dataclass(frozen=True)
class Member:
    name: str
    # None for recorded chains, which are known by `files`, a hash of their content.
    identity: ModelIdentity | None
    files: str | None = None

    @property
    def key(self) -> str:
        return self.identity.key if self.identity else str(self.files)

    @property
    def revision(self) -> str | None:
        return self.identity.revision if self.identity else self.files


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
        live = [member.identity for member in self.members if member.identity]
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
        }


def resolve_setups(experiment: Experiment, members: Mapping[str, Member]) -> list[Setup]:
    """Sections that describe the same set-up are merged."""
    setups: dict[str, Setup] = {}
    for setup in _spelled_out(experiment, members):
        known = setups.get(setup.id, setup)
        setups[setup.id] = replace(
            known,
            datasets=tuple(dict.fromkeys(known.datasets + setup.datasets)),
            matchers=tuple(dict.fromkeys(known.matchers + setup.matchers)),
        )
    return list(setups.values())


def _spelled_out(experiment: Experiment, members: Mapping[str, Member]) -> Iterator[Setup]:
    for section in experiment.graphs:
        for name in section.models:
            team = tuple(members[member] for member in experiment.members(name))
            crowd = section.crowd if name in experiment.crowds else None
            for seed in section.seeds if any(member.identity for member in team) else [None]:
                yield Setup(name, team, crowd, section, seed, experiment.datasets(section), section.chosen_matchers)
