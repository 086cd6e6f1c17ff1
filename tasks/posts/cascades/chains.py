"""Publishes a corpus's chains of cascades, place by place."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ....adapters.lake.frames import write_table
from ....data_contracts.tables.cascades import CASCADE_CHAIN_STEPS, CASCADE_CHAINS
from ....models.tweets.chains import Statement, chains_of, types_of
from ..files import gather

_ARROW = " → "
# Help leads to more help, and that is no failure spreading.
_ENDS_NO_CHAIN = ("aid", "rescue", "recovery", "inquiry", "shelter")
_LABELS = ("classifier_id", "classifier", "corpus")


def find_chains(stated: Sequence[Path], folder: Path) -> None:
    links = gather(stated, "cascade_posts").filter(
        ~pl.col("is_forecast"), ~pl.col("cause").is_in(_ENDS_NO_CHAIN), ~pl.col("effect").is_in(_ENDS_NO_CHAIN)
    )
    links = links.with_columns(
        named=pl.concat_str("cause", "cause_name", separator=" ", ignore_nulls=True),
        time=pl.col("posted_at").dt.epoch("s") / 3600,
        # Two posts about one state or country need not be about one place, and those with no time have no order.
        is_pinned=(
            pl.col("place_kind").is_in(["town", "county", "sender"]) & pl.col("posted_at").is_not_null()
        ).fill_null(False),
    )
    links = links.with_columns(pl.when("is_pinned").then(pl.col("place", "latitude", "longitude")))
    found = [chain for rows in links.partition_by("place") for chain in _chains(rows)]
    chains = pl.DataFrame([chain for chain, _ in found], CASCADE_CHAINS.schema(without=_LABELS))
    steps = pl.DataFrame([step for _, steps in found for step in steps], CASCADE_CHAIN_STEPS.schema(without=_LABELS))
    write_table(chains.sort("path", "place"), CASCADE_CHAINS, folder)
    write_table(steps.sort("path", "place", "step"), CASCADE_CHAIN_STEPS, folder)


def _chains(links: pl.DataFrame) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
    place = links.select("place", "latitude", "longitude").row(0, named=True)
    statements = [
        Statement(*row) for row in links.select("tweet_id", "named", "effect", pl.col("time").fill_null(0)).rows()
    ]
    posted_at, types = dict(links.select("tweet_id", "posted_at").rows()), dict(links.select("named", "cause").rows())
    for chain in chains_of(statements, within_posts=place["place"] is None):
        key = {"path": _ARROW.join(types_of(chain)), "place": place["place"]}
        steps = [
            key
            | {"step": number, "cause": types[step[0].cause], "effect": step[0].effect, "tweets": len(step)}
            | {"first_seen": min(filter(None, (posted_at[one.post] for one in step)), default=None)}
            | {"tweet_ids": [one.post for one in step]}
            for number, step in enumerate(chain, 1)
        ]
        whole = set.intersection(*({one.post for one in step} for step in chain))
        counts = {"steps": len(steps), "tweets": min(map(len, chain)), "stated_whole": len(whole)}
        kinds = {"event_types": [steps[0]["cause"], *(step["effect"] for step in steps)]}
        yield key | place | counts | kinds | {"first_seen": steps[-1]["first_seen"]}, steps
