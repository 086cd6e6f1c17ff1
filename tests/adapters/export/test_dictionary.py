import re
from pathlib import Path

from knockon.adapters.export.dictionary import data_dictionary
from knockon.adapters.export.reference import PAGES, regenerated
from knockon.adapters.export.settings import SECTIONS
from knockon.adapters.warehouse.query import ask, reading
from tests.fakes.results import workspace_with

DOCS = Path(__file__).parents[3] / "docs"


def test_the_generated_pages_are_current():
    stale = [name for name in PAGES if regenerated(DOCS / name) != (DOCS / name).read_text(encoding="utf-8")]
    assert not stale, "Run: python -m knockon.adapters.export.reference docs"


def test_every_setting_is_described_or_is_a_section():
    for section in SECTIONS.values():
        for key, field in section.model_fields.items():
            assert field.description or any(re.search(rf"[.[]{key}[].]", title) for title in SECTIONS), key


def test_the_dictionary_has_the_databases_own_columns_and_types(tmp_path):
    described = set()
    for entry in "\n".join(data_dictionary()).split("\n### `")[1:]:
        columns = re.findall(r"^\| `(\w+)` \| (\S+)", entry, re.MULTILINE)
        described |= {(entry.partition("`")[0], *column) for column in columns}
    query = """
        SELECT table_name, column_name, data_type FROM information_schema.columns
        WHERE table_schema = 'main' AND column_name NOT IN ('experiment', 'run_id')
    """
    with reading(workspace_with(tmp_path, {})) as database:
        assert described == set(ask(database, query).rows)
