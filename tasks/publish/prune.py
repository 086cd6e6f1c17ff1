"""Removes what only old runs need. Nothing else in Knockon deletes a result."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.atomic import remove
from ...adapters.lake.frames import scan
from ...adapters.lake.lake import MANIFEST
from ...adapters.lake.records import RunRecord, read_records, write_record
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.calls import CallStore
from ...adapters.warehouse.refresh import refresh_database
from ...data_contracts.errors import InputError
from ..calls import ASKING_STAGES, call_ids


@dataclass(frozen=True)
class Pruned:
    runs: int
    size: int
    replies: int


def prune(workspace: Workspace, keep: int, replies: bool, dry_run: bool) -> Pruned:
    """Keeps each experiment's last `keep` published runs, any later ones, and all that they rest on."""
    if not workspace.runs.exists():
        raise InputError(f"{workspace.root} has no runs. Give another --home.")
    with workspace.locked():
        records = read_records(workspace)
        old = _older_than_kept(records, keep)
        kept = {workspace.root / f for record in records if record.number not in old for f in record.folders}
        folders = [folder for folder in workspace.lake.root.glob("*/*") if folder not in kept]
        size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file())

        store = CallStore(workspace.calls)
        store.compact()
        used = _calls_behind(kept)
        unused = store.scan().select("call_id").join(used.lazy(), on="call_id", how="anti").collect().height
        pruned = Pruned(len(old), size, unused if replies else 0)
        if dry_run:
            return pruned

        # Records first and replies last, so that a crash leaves nothing that points at what is gone.
        for record in old.values():
            record.pruned, record.parts, record.folders, record.ingredients = True, [], [], {}
            write_record(workspace, record)
        refresh_database(workspace, records)
        for folder in folders:
            remove(folder / MANIFEST)
            remove(folder)
        if replies:
            store.keep_only(used["call_id"])
        return pruned


def _older_than_kept(records: list[RunRecord], keep: int) -> dict[int, RunRecord]:
    published: Counter[str] = Counter()
    old: dict[int, RunRecord] = {}
    for record in reversed(records):
        if published[record.experiment] >= keep and not record.pruned:
            old[record.number] = record
        published[record.experiment] += record.published
    return old


def _calls_behind(folders: set[Path]) -> pl.DataFrame:
    lists = [
        scan(folder, drafts.STAGE).select(call_id=pl.col("call_ids").explode())
        for folder in folders
        if folder.parent.name == drafts.STAGE
    ]
    lists += [call_ids(folder) for folder in folders if folder.parent.name in ASKING_STAGES]
    return pl.concat([pl.LazyFrame(schema={"call_id": pl.String}), *lists]).drop_nulls().unique().collect()
