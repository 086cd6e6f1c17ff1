import polars as pl

from knockon.adapters.lake.atomic import PARTIAL_PREFIX
from knockon.adapters.lake.memo import Memo
from knockon.adapters.lake.workspace import Workspace


def test_the_next_run_removes_a_memos_half_written_file(tmp_path):
    workspace = Workspace.at(tmp_path)
    memo = Memo.of(workspace.lake, "checkpoints")
    memo.add(pl.DataFrame({"key": ["a"]}))
    whole = list(memo.folder.iterdir())
    (memo.folder / f"{PARTIAL_PREFIX}epoch").write_text("half")
    with workspace.locked():
        assert list(memo.folder.iterdir()) == whole
