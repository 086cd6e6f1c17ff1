import shutil
from types import SimpleNamespace

import pytest

from knockon.adapters.lake.atomic import replacing


@pytest.mark.parametrize(("free", "message"), [(10**9, "malformed"), (0, "No space left")])
def test_a_failed_write_leaves_the_old_file_and_names_a_full_disk(tmp_path, monkeypatch, free, message):
    target = tmp_path / "table"
    target.write_text("old")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    with pytest.raises((ValueError, OSError), match=message), replacing(target) as partial:
        partial.write_text("half")
        raise ValueError("malformed")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("table", "old")]
