"""Audits outside any flow, of parts made from a few rows."""

import uuid
from datetime import datetime

import polars as pl

from knockon.adapters.lake.records import Part, RunRecord, now
from knockon.adapters.lake.workspace import Workspace
from knockon.data_contracts.tables.catalog import TABLES
from knockon.tasks.publish.audit import audit

_PLAIN = {"text": "x", "integer": 1, "number": 0.5, "boolean": False, "timestamp": datetime(2020, 1, 1)}


def part_of(root, table, rows, **labels):
    """A column that the rows leave out is null, or has some value that its contract allows."""
    rows, schema = pl.DataFrame(rows), TABLES[table].schema(without=tuple(labels))
    filled = {
        c.name: pl.lit(None if c.nullable else c.one_of[0] if c.one_of else _PLAIN.get(c.type, []))
        for c in TABLES[table].columns
        if c.name not in rows.columns
    }
    path = f"{table}-{uuid.uuid4().hex}.parquet"
    rows.with_columns(**filled).select(schema.names()).cast(schema).write_parquet(root / path)
    return Part(table=table, path=path, labels=labels)


class Audits:
    """One experiment's runs. Each that passes is the next one's last."""

    def __init__(self, root, experiment="study"):
        self.workspace, self.experiment, self.last, self.runs = Workspace(root), experiment, None, 0

    def __call__(self, parts, settings="{}"):
        self.runs += 1
        record = RunRecord(
            number=self.runs, experiment=self.experiment, started_at=now(), settings=settings, versions={}
        )
        checks = audit(self.workspace, record, parts, self.last)
        if all(check.success for check in checks):
            self.last = record.model_copy(update={"parts": list(parts), "finished_at": now()})
        return checks


def failed_checks(root, parts):
    return [check for check in Audits(root)(parts) if not check.success]
