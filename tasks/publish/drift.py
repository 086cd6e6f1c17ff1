"""What is expected of the new rows as a whole, by themselves and against the last published run."""

# pyright: reportPrivateImportUsage=false

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import great_expectations.expectations as gxe
from great_expectations.expectations.metadata_types import FailureSeverity

from ...adapters.lake.records import Part, RunRecord
from ...adapters.warehouse.statements import sql_files
from ...data_contracts.tables.sources import SOURCE_ROWS
from ...data_contracts.tables.tweets import TWEETS
from .check import Check
from .expectations import Rule, Suite
from .scope import Scope, without

# Among fewer rows, a share says little, and a loss is more likely an edit than an accident.
FEW_ROWS = 100


@dataclass(frozen=True)
class Share:
    """Its query in `sql/shares` gives a row for each thing: whose it is, and whether it is `counted`."""

    least: float
    most: float
    # How far that of the new rows may lie from that of the last run's.
    drift: float
    advice: str


SHARES = {
    "tweets__undated": Share(0, 0.5, 0.2, "Their cascades have no window. Check the column that times are read from."),
    "tweets__at_zero_degrees": Share(0, 0.01, 1, "0, 0 is at sea. Leave an unknown position empty."),
    # Of a pair's two directions, one at most is causal.
    "causal_links__causal": Share(0.001, 0.5, 0.15, "Check that these tweets are like those that it was trained on."),
    "pair_failures__without_a_graph": Share(0, 0.2, 0.1, "pair_failures has the reasons."),
}


def share_suites(scope: Scope, earlier: Sequence[Part]) -> Iterator[Suite]:
    for name, query in sql_files("shares").items():
        share, (table, _, what) = SHARES[name], name.partition("__")
        new = scope.connection.sql(scope.over(query, scope.added)).pl()
        if new.height < FEW_ROWS:
            continue
        means = f"SELECT * EXCLUDE counted, avg(counted::INT) FROM ({scope.over(query, earlier)}) GROUP BY ALL"
        found = scope.connection.execute(f"{means} HAVING count(*) >= {FEW_ROWS}").fetchall()
        before = {tuple(whose): mean for *whose, mean in found}
        for whose, rows in new.partition_by(new.columns[:-1], as_dict=True, include_key=False).items():
            if rows.height >= FEW_ROWS:
                subject = f"{what.replace('_', ' ')} in {', '.join(map(str, whose))}"
                rules = list(_share_rules(share, subject, rows.height, before.get(whose)))
                yield Suite(table, f"{table}: the share {subject}", rows.cast(int).to_pandas(), rules)


def _share_rules(share: Share, subject: str, rows: int, before: float | None) -> Iterator[Rule]:
    def rule(name: str, least: float, most: float) -> Rule:
        between = gxe.ExpectColumnMeanToBeBetween(
            column="counted", min_value=least, max_value=most, severity=FailureSeverity.WARNING
        )
        return Rule(f"the share {subject} {name}", between, f"{{:.1%}} of {rows:,} new rows", share.advice)

    yield rule(f"is {100 * share.least:g}% to {share.most:.0%}", share.least, share.most)
    if before is not None and share.drift < 1:
        least, most = round(max(before - share.drift, 0), 3), round(min(before + share.drift, 1), 3)
        yield rule(f"is near the last run's {before:.1%}", least, most)


def source_suites(scope: Scope, earlier: Sequence[Part], record: RunRecord, last: RunRecord | None) -> Iterator[Suite]:
    """Counts rows as they were read, which no sample or limit changes."""
    if last is None:
        return
    query = f"SELECT source, rows_read FROM {SOURCE_ROWS.name}"
    now, before = (scope.connection.sql(scope.over(query, parts)).pl() for parts in (scope.parts, earlier))
    settings, last_settings = _corpora(record), _corpora(last)
    for source, had in before.group_by("source").sum().sort("source").rows():
        rows, corpus = now.filter(source=source), settings.get(source)
        if (rows.is_empty() and not corpus) or rows["rows_read"].sum() == had:
            continue
        least, severity, advice = (
            had,
            FailureSeverity.WARNING,
            "If you did not mean that, look for a removed or cut file.",
        )
        if corpus and (old := last_settings.get(source)):
            dropped = sorted(set(old["path"]) - set(corpus["path"]))
            gone = [path for path in dropped if not Path(path).exists()]
            bearable = had - max(FEW_ROWS, corpus["max_lost_share"] * had)
            # A file that is still there can only have been left out on purpose.
            if int(rows["rows_read"].sum()) < bearable and gone == dropped:
                least, severity = bearable, FailureSeverity.CRITICAL
                advice = f"Restore what is missing or, to publish without it, set max_lost_share = 1 under [{source}]."
            if gone:
                advice = f"{len(gone):,} of its files are gone, such as {gone[0]}. {advice}"
        enough = gxe.ExpectColumnSumToBeBetween(column="rows_read", min_value=float(least), severity=severity)
        rule = Rule(
            f"{source} has not shrunk", enough, f"{{:,.0f}} rows were read, and {had:,} in {last.run_id}", advice
        )
        yield Suite(SOURCE_ROWS.name, f"{source} against {last.run_id}", rows.to_pandas(), [rule])


def lost_tweets(scope: Scope, earlier: Sequence[Part], record: RunRecord, last: RunRecord | None) -> Iterator[Check]:
    """Finds a loss that as many new rows would hide from a count."""
    removed = [part for part in without(earlier, scope.parts) if part.table == TWEETS.name]
    if last is None or not removed:
        return
    query = (
        f"SELECT corpus, count(*), min(tweet_id) FROM ({scope.select(TWEETS.name, removed)}) "
        f"ANTI JOIN ({scope.select(TWEETS.name, scope.parts)}) USING (corpus, tweet_id) GROUP BY ALL ORDER BY ALL"
    )
    for corpus, count, example in scope.connection.execute(query).fetchall():
        now, before = (_corpora(run).get(f"corpora.{corpus}") for run in (record, last))
        if now and before and _keeps_its_picks(now, before):
            observed = f"{count:,} tweets of {last.run_id} are no longer there, such as {example!r}"
            yield Check(TWEETS.name, f"{corpus} keeps its tweets", True, observed, warning=True)


def _keeps_its_picks(now: dict[str, Any], before: dict[str, Any]) -> bool:
    if now["sample_every"] == 1:
        return True
    return now["sample"] == before["sample"] == "hash" and now["sample_every"] == before["sample_every"]


def _corpora(run: RunRecord) -> dict[str, dict[str, Any]]:
    return {f"corpora.{name}": section for name, section in json.loads(run.settings).get("corpora", {}).items()}
