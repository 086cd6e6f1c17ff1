"""People open the database with whatever DuckDB they have."""

import subprocess
import sys

import pytest

from knockon.adapters.lake.records import read_records
from knockon.adapters.warehouse.refresh import refresh_database
from tests.released.archive import unpack

COUNT_ALL = """
import duckdb, sys
database = duckdb.connect(sys.argv[1], read_only=True)
names = database.sql("SELECT table_schema || '.' || table_name FROM information_schema.tables ORDER BY 1").fetchall()
for source in [*(name for (name,) in names), *sys.argv[2:]]:
    print(source, len(database.sql(f"FROM {source}").fetchall()))
"""
MACROS = [f"compare_{name}('ash', 'elm')" for name in ("setups", "graphs", "edges", "metrics", "verdicts")]


@pytest.mark.slow
@pytest.mark.parametrize(("version", "macros"), [("1.0.0", []), ("1.4.1", [*MACROS, "compare_setups('it''s', 3)"])])
def test_an_old_client_reads_what_todays_does(tmp_path, version, macros):
    workspace = unpack(tmp_path)
    refresh_database(workspace, read_records(workspace))
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    subprocess.run([*install, "--target", tmp_path / "client", f"duckdb=={version}"], check=True)

    def counts(folder):
        command = [sys.executable, "-c", COUNT_ALL, workspace.database, *macros]
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    old = counts(tmp_path / "client")
    assert old == counts(tmp_path)
    assert "main.changed_metrics 30\n" in old
