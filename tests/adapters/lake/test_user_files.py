import os

import pytest

from knockon.adapters.lake import user_files as module
from knockon.adapters.lake.fingerprint import file_fingerprint
from knockon.adapters.lake.user_files import UserFiles
from knockon.data_contracts.paths import expanded


@pytest.fixture
def hashed(monkeypatch):
    names, hash_it = [], module.content_fingerprint
    monkeypatch.setattr(module, "content_fingerprint", lambda file: names.append(file.name) or hash_it(file))
    return names


def run(note, path):
    files = UserFiles(note)
    assert files.fingerprint(path) == file_fingerprint(path)
    files.save()


def test_a_settled_file_is_hashed_again_only_when_it_changes(tmp_path, hashed, monkeypatch):
    monkeypatch.setattr(module, "_CLOCK_TICK_SECONDS", -1)
    note, path = tmp_path / "note.json", tmp_path / "a.csv"
    path.write_text("one")
    run(note, path)
    run(note, path)
    assert len(hashed) == 1
    # As `cp -p` would: the same size, inode and modification time.
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    run(note, path)
    assert len(hashed) == 2


def test_a_file_written_within_the_clocks_tick_is_not_remembered(tmp_path, hashed, monkeypatch):
    monkeypatch.setattr(module, "_CLOCK_TICK_SECONDS", 3600)
    (tmp_path / "a.csv").write_text("one")
    for _ in range(2):
        run(tmp_path / "note.json", tmp_path / "a.csv")
    assert len(hashed) == 2


@pytest.mark.parametrize("content", ["", "[[", "7", '[["a"]]', '{"a": 1}'])
def test_a_damaged_note_is_passed_over(tmp_path, content):
    (tmp_path / "note.json").write_text(content)
    (tmp_path / "a.csv").write_text("one")
    assert UserFiles(tmp_path / "note.json").fingerprint(tmp_path / "a.csv") == file_fingerprint(tmp_path / "a.csv")


def test_a_tilde_that_names_no_user_stays(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert (expanded("~/a"), str(expanded("~nouser/a"))) == (tmp_path / "a", "~nouser/a")
