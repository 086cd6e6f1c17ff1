"""Removes what only old runs need. Nothing else in Knockon deletes a result."""

import shutil
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ...adapters.lake.atomic import remove
from ...adapters.lake.lake import MANIFEST, damage_to
from ...adapters.lake.records import RunRecord, read_records, write_record
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.calls import CallStore
from ...adapters.warehouse.refresh import refresh_database
from ...data_contracts.errors import InputError, KnockonError
from ...data_contracts.tables.graphs import LLM_CALLS


@dataclass(frozen=True)
class Pruned:
    runs: int
    size: int
    replies: int


def prune(workspace: Workspace, keep: int, replies: bool, dry_run: bool) -> Pruned:
    """Keeps each experiment's last `keep` published runs, any later ones, and all that they rest on."""
    if not workspace.runs.exists():
        raise InputError(f"{workspace.root} has no runs. Give another --home.")
    with nullcontext() if dry_run else workspace.locked():
        records = read_records(workspace)
        old, kept = _old_and_kept(records, keep)
        spared = {workspace.root / folder for record in kept for folder in record.folders}
        folders = [folder for folder in workspace.lake.root.glob("[!.]*/[!.]*/") if folder not in spared]
        size = _size_freed(folders)
        store = CallStore(workspace.calls)
        used = _calls_behind(workspace, kept) if replies else None
        if dry_run:
            unused = 0 if used is None else store.scan().join(used.lazy(), on="call_id", how="anti").collect().height
            return Pruned(len(old), size, unused)

        # Deleting comes before any writing, since the disk may be full. After a crash, the same command goes on.
        for folder in folders:
            remove(folder / MANIFEST)
            remove(folder)
        for record in old:
            record.pruned, record.parts, record.folders, record.ingredients = True, [], [], {}
            write_record(workspace, record)
        deleted = 0 if used is None else store.keep_only(used["call_id"])
        database = workspace.database
        if old and database.exists() and shutil.disk_usage(workspace.root).free < database.stat().st_size:
            remove(database)  # it is derived, and its smaller successor needs the room
        refresh_database(workspace, records)
        return Pruned(len(old), size, deleted)


def _old_and_kept(records: list[RunRecord], keep: int) -> tuple[list[RunRecord], list[RunRecord]]:
    published: Counter[str] = Counter()
    old: list[RunRecord] = []
    kept: list[RunRecord] = []
    for record in reversed(records):
        if not record.pruned:
            (old if published[record.experiment] >= keep else kept).append(record)
        published[record.experiment] += record.published
    if lost := next((record for record in kept if record.published and not record.parts), None):
        raise KnockonError(
            f"Nothing was pruned, because the list of what {lost.run_id} rests on is lost. "
            f"Run {lost.experiment} again, and give a --keep that leaves {lost.run_id} out."
        )
    return old, kept


def _size_freed(folders: list[Path]) -> int:
    """A file with hard links takes its room until the last of them goes."""
    files = [file.stat() for folder in folders for file in folder.rglob("*") if file.is_file()]
    links = Counter(file.st_ino for file in files)
    return sum({file.st_ino: file.st_size for file in files if links[file.st_ino] == file.st_nlink}.values())


def _calls_behind(workspace: Workspace, kept: list[RunRecord]) -> pl.DataFrame:
    files = {workspace.root / part.path for record in kept for part in record.parts if part.table == LLM_CALLS.name}
    for file in files:
        if why := damage_to(file):
            raise KnockonError(
                f"Nothing was pruned, because {file} {why}, and it lists replies to keep. Leave out --replies."
            )
    lists = (pl.read_parquet(file, columns=["call_id"], glob=False) for file in files)
    return pl.concat([pl.DataFrame(schema={"call_id": pl.String}), *lists]).unique()
