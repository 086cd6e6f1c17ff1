"""Drafts: what each model, or collaborative crowd, says about each pair."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.memo import Memo
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.backend import CallFailed
from ...adapters.llm.calls import CallStore
from ...adapters.llm.connect import Access
from ...data_contracts.experiment.methods import MethodSettings
from ...models.graphs.graph import Draft, Pair
from ...models.graphs.methods import draft, expected_calls
from ...models.llm import Generate
from ..asking import Answer, Unanswered, consulting
from ..inputs.pairs import Ingested, recorded_keys
from ..step import Step, Unkeyed
from .setups import Member, Setup

_VERSION = 2
# `digest` stands for the draft and its replies in the fingerprints of graphs, which thus follow a reply asked again.
SCHEMA = pl.Schema({"key": pl.String, **drafts.SCHEMA, "digest": pl.String, "has_chains": pl.Boolean})

# A method's settings, and a seed.
Way = tuple[MethodSettings, int]


@dataclass(frozen=True)
class Drafts:
    """One team's, of one data set."""

    model: str
    source: Step
    # A row for each pair, in their order: `key`, `digest`, and `failure` where this run could not get the draft.
    rows: pl.DataFrame


class Drafting:
    """Poses every set-up's questions. A team has one step, so that its model is loaded or started once."""

    def __init__(
        self,
        workspace: Workspace,
        setups: Sequence[Setup],
        pairs: Mapping[str, Ingested],
        unanswered: Mapping[str, str],
    ) -> None:
        self._pairs = pairs
        self._unanswered = pl.DataFrame(
            list(unanswered.items()), {"key": pl.String, "failure": pl.String}, orient="row"
        )
        self._posed: dict[tuple[str, str, str], pl.DataFrame] = {}
        asked: dict[str, list[tuple[Setup, tuple[Member, ...], str]]] = {}
        for setup in setups:
            for team in (team for team in setup.teams if team[0].access):
                asked.setdefault(_team_key(team), []).extend((setup, team, dataset) for dataset in setup.datasets)
        self.steps = {key: self._step(workspace, key, questions) for key, questions in asked.items()}

    def of(self, setup: Setup, team: tuple[Member, ...], dataset: str) -> Drafts:
        if not team[0].access:
            source = team[0].recorded[dataset]
            keys = pl.Series(recorded_keys(source, self._pairs[dataset]), dtype=pl.String)
            rows = pl.DataFrame({"key": keys, "digest": keys}).with_columns(failure=pl.lit(None, pl.String))
            return Drafts(team[0].name, source.step, rows)
        step, posed = self.steps[_team_key(team)], self._posed[setup.id, _team_key(team), dataset]
        stored = step.memos[0].read(posed.select("key").unique(), pl.Schema({"digest": pl.String}))
        rows = posed.join(stored, on="key", how="left", maintain_order="left")
        return Drafts(team[0].name, step, rows.select("key", pl.coalesce("digest", "key"), "failure"))

    def _step(self, workspace: Workspace, key: str, asked: Sequence[tuple[Setup, tuple[Member, ...], str]]) -> Step:
        team, ways = asked[0][1], tuple((setup.section, setup.seed or 0) for setup, _, _ in asked)
        problem = next((member.problem for member in team if member.problem), None)
        questions = []
        for number, (setup, _, dataset) in enumerate(asked):
            way = fingerprint(key, setup.hyperparameters, setup.prompt_hash, setup.seed)
            pairs = self._pairs[dataset].rows.select("cause", "effect")
            posed = (
                pairs.with_columns(key=pl.Series([fingerprint(way, *pair) for pair in pairs.rows()], dtype=pl.String))
                .join(self._unanswered, on="key", how="left", maintain_order="left")
                .with_columns(
                    pl.coalesce("failure", pl.lit(problem, pl.String)), way=number, calls=expected_calls(setup.section)
                )
            )
            self._posed[setup.id, key, dataset] = posed
            questions.append(posed.filter(pl.col("failure").is_null()).drop("failure"))
        items, memo = pl.concat(questions), Memo.of(workspace.lake, drafts.STAGE, key)
        models = {member.name: member.access for member in team if member.access}
        # The pairs that a bridge has yet to make are asked about in a later task.
        sources = [self._pairs[dataset] for _, _, dataset in asked]
        return Step(
            workspace.lake,
            drafts.STAGE,
            _VERSION,
            subject=" + ".join(models),
            title=f"{', '.join(dict.fromkeys(section.method for section, _ in ways))}: {' + '.join(models)}",
            inputs={"questions": items["key"].to_list()},
            work=ask_for_drafts,
            arguments=(
                models,
                ways,
                CallStore(workspace.calls),
                memo,
                [Unkeyed(s.step) for s in sources if len(s.rows)],
            ),
            items=items,
            memos=(memo,),
            asks=tuple(models.values()),
            shapes_plan=True,
        )


def _team_key(team: Sequence[Member]) -> str:
    return fingerprint(_VERSION, [member.key for member in team], [m.name for m in team] if len(team) > 1 else None)


async def draft_of(question: Mapping[str, Any], models: Mapping[str, Generate], ways: Sequence[Way]) -> Draft:
    named = models if len(models) > 1 else dict(zip([drafts.UNNAMED], models.values(), strict=True))
    return await draft(Pair(question["cause"], question["effect"]), named, *ways[question["way"]])


def ask_for_drafts(
    models: Mapping[str, Access],
    ways: Sequence[Way],
    store: CallStore,
    memo: Memo,
    _pairs: Sequence[Path],
    questions: pl.DataFrame,
) -> None:
    """Asks for the chains between each pair. Replies are journalled, so drafts lost to a crash cost no request."""
    waiting = memo.missing(questions).to_dicts()  # an earlier try, on a worker that died, may have stored some
    failures: dict[str, str] = {}
    # Held back until it is clear that the model works.
    chainless: dict[str, Answer[Draft]] = {}

    def keep(answers: Sequence[tuple[Mapping[str, Any], Answer[Draft]]]) -> None:
        usable = {}
        for question, answer in answers:
            if answer.error or not answer.result:
                failures[question["key"]] = str(answer.error)
            else:
                (usable if answer.result.chains else chainless)[question["key"]] = answer
        _store(usable, memo)

    async def ask() -> None:
        async with consulting(models, store) as panel:
            await panel.ask(waiting, lambda q, team: draft_of(q, team, ways), lambda q: q["calls"], keep)
            problems = [(answer, str(answer.result and answer.result.problem)) for answer in chainless.values()]
            try:
                panel.require_usable(problems, memo.count("has_chains") if problems else 0)
                _store(chainless, memo)
            except CallFailed as error:
                failures.update(dict.fromkeys(chainless, str(error)))

    asyncio.run(ask())
    if failures:
        reasons = " ".join(list(dict.fromkeys(failures.values()))[:3])
        raise Unanswered(f"{len(failures):,} of {len(questions):,} pairs got no usable reply. {reasons}", failures)


def _store(answers: Mapping[str, Answer[Draft]], memo: Memo) -> None:
    rows = []
    for key, answer in answers.items():
        assert answer.result is not None
        text = drafts.as_json(answer.result)
        digest = fingerprint(text, sorted((call_id, reply.text) for (_, call_id), reply in answer.replies.items()))
        rows.append((key, text, answer.call_ids, digest, bool(answer.result.chains)))
    if rows:
        memo.add(pl.DataFrame(rows, SCHEMA, orient="row"))
