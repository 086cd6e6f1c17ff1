"""A workspace whose database has the real schema and rows given by a test, with no run behind it."""

import duckdb

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.warehouse.schema import schema_statements

RUN = {"experiment": "study", "run_id": "run-1"}
# In two experiments, the same work has the same ids: a join that forgets the experiment doubles its rows.
TWIN = {"experiment": "twin", "run_id": "run-2"}


def rows(names, *values, **shared):
    """`names` are parted by spaces. Columns that a row leaves out are null."""
    return [shared | dict(zip(names.split(), row, strict=True)) for row in values]


def workspace_with(home, tables, runs=(RUN,)):
    """Each run has all the rows."""
    workspace = Workspace.at(home)
    workspace.root.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(workspace.database) as database:
        database.begin()
        database.execute("\n;\n".join(schema_statements()))
        for name, given in ({"runs": [{"settings": "{}"}]} | tables).items():
            for row in given:
                for run in runs:
                    _insert(database, f"main.{name}", run | row)
                if name != "runs":
                    _insert(database, f"store.{name}", {"part_id": name} | row)
            for run in runs:
                _insert(database, "store.run_parts", run | {"table_name": name, "part_id": name})
        database.commit()
    return workspace


def _insert(database, table, row):
    columns = ", ".join(f'"{name}"' for name in row)
    database.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
