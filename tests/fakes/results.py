"""A workspace whose database has the real schema and rows given by a test, with no run behind it."""

import duckdb

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.warehouse.schema import schema_statements
from knockon.adapters.warehouse.seal import Seal
from knockon.data_contracts.tables.catalog import TABLES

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
        create_schema(database, runs)
        for row in tables.get("runs", [{"settings": "{}"}]):
            for run in runs:
                _insert(database, "main.runs", run | row)
        for name in tables.keys() - {"runs"}:
            for row in tables[name]:
                _insert(database, f"store.{name}", {"bundle_id": 0} | row)
        database.commit()
    Seal.of(workspace.database, "made by a test").write(workspace.seal)
    return workspace


def add_runs(workspace, runs):
    with duckdb.connect(workspace.database) as database:
        for run in runs:
            _insert(database, "main.runs", run)
    Seal.of(workspace.database, "made by a test").write(workspace.seal)


def create_schema(database, runs=(RUN,)):
    """Rows put in `store.TABLE` with the `bundle_id` 0 then show under each run, in `main` and `history`."""
    # Comments take two thirds of the time.
    database.execute("\n;\n".join(line for line in schema_statements() if not line.startswith("COMMENT ON")))
    for run in runs:
        query = "INSERT INTO store.run_parts SELECT $experiment, $run_id, unnest($tables), 0"
        database.execute(query, run | {"tables": list(TABLES)})
    database.execute("INSERT INTO store.bundles VALUES (0, 0); INSERT INTO store.shown_bundles FROM store.run_bundles")


def _insert(database, table, row):
    columns = ", ".join(f'"{name}"' for name in row)
    database.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
