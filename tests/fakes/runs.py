"""Runs that publish given tweets through the real lake, records and database, with no flow behind them."""

import polars as pl

from knockon.adapters.lake.lake import is_whole, writing
from knockon.adapters.lake.records import Part, RunRecord, now, read_records, run_id_of
from knockon.adapters.warehouse.query import reading
from knockon.adapters.warehouse.refresh import commit


def day(workspace, name, table="tweets", rows=None):
    """A part with one tweet, whose id is `name`."""
    folder = workspace.lake.folder(table, name)
    if not is_whole(folder):
        with writing(folder) as unfinished:
            pl.DataFrame({"tweet_id": [name]} if rows is None else rows).write_parquet(unfinished / f"{table}.parquet")
    return Part(table=table, path=f"lake/{table}/{name}/{table}.parquet")


def record_of(workspace, parts, experiment="study", **fields):
    number = len(read_records(workspace)) + 1
    given = {"status": "succeeded", "results_run_id": run_id_of(number), "settings": "{}", "versions": {}} | fields
    folders = [part.path.rpartition("/")[0] for part in parts]
    return RunRecord(number=number, experiment=experiment, started_at=now(), parts=parts, folders=folders, **given)


def publish(workspace, *parts, **fields):
    """A part may be given as the name of a day."""
    with workspace.locked():
        record = record_of(workspace, [day(workspace, p) if isinstance(p, str) else p for p in parts], **fields)
        commit(workspace, [*read_records(workspace), record])


def sql(workspace, query):
    with reading(workspace) as connection:
        return connection.sql(query).fetchall()


def shown(workspace, schema="main"):
    """The ids of each run's tweets, joined."""
    query = f"SELECT run_id[-1]::INT, string_agg(tweet_id, '' ORDER BY tweet_id) FROM {schema}.tweets GROUP BY 1"
    return dict(sql(workspace, query))


def files_of(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def garble(path):
    """Damage that keeps the file's size and both its ends."""
    content = path.read_bytes()
    path.chmod(0o644)
    path.write_bytes(content[:4] + b"\xff" * (len(content) - 8) + content[-4:])
