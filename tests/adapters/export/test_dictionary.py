import re
from pathlib import Path

from knockon.adapters.export.dictionary import with_dictionary
from knockon.adapters.warehouse.query import ask, reading
from tests.fakes.results import workspace_with

PAGE = (Path(__file__).parents[3] / "docs" / "tables.md").read_text(encoding="utf-8")


def test_the_dictionary_is_current():
    is_current = with_dictionary(PAGE) == PAGE
    assert is_current, "Run: python -m knockon.adapters.export.dictionary docs/tables.md"


def test_the_dictionary_has_the_databases_own_columns_and_types(tmp_path):
    described = set()
    for entry in with_dictionary("").split("\n### `")[1:]:
        columns = re.findall(r"^\| `(\w+)` \| (\S+)", entry, re.MULTILINE)
        described |= {(entry.partition("`")[0], *column) for column in columns}
    query = """
        SELECT table_name, column_name, data_type FROM information_schema.columns
        WHERE table_schema = 'main' AND column_name NOT IN ('experiment', 'run_id')
    """
    with reading(workspace_with(tmp_path, {})) as database:
        assert described == set(ask(database, query).rows)
