import itertools
import json
import resource
import shutil
from dataclasses import fields, replace
from pathlib import Path

import polars as pl
import pytest

from knockon.adapters.llm import calls
from knockon.adapters.llm.calls import SCHEMA, CallStore
from knockon.adapters.llm.identity import ModelIdentity
from knockon.adapters.llm.journal import Call, call_id, request_json
from knockon.models.llm import Message, Request


def call(name, reply="mud", made_at=1, model="model", served_model=None):
    return Call(
        name, model, "tiny", None, served_model, "run", made_at, "{}", reply, None, "stop", 1, 2, 0.5, None, None
    )


def write(store, *made):
    journal = store.new_journal(made[0].model_key)
    path, _ = [journal.append(each) for each in made][-1]
    journal.close()
    return path


def stored(store):
    return sorted(store.scan().select("call_id", "reply").collect().rows())


def test_call_ids_are_pinned():
    """If this fails, every reply that users have stored would be paid for again."""
    key = ModelIdentity("owner/tiny", "1", "{}").key
    request = Request((Message("user", "Über?"),), 7, temperature=1, stop=("\n",), banned=("a",), spared=("b",))
    assert request_json(request) == (
        '{"banned":["a"],"max_tokens":4096,"messages":[{"content":"Über?","role":"user"}],"seed":7,'
        '"spared":["b"],"stop":["\\n"],"temperature":1.0,"top_p":0.6}'
    )
    assert (key, call_id(key, request_json(request))) == (
        "ab3f787203076f737cf8f49d",
        "9dc05aecd5af28fa8b9d587c",
    )


def test_zero_is_not_taken_for_unset():
    assert json.loads(request_json(Request((), 0, temperature=0))).items() >= {
        ("seed", 0),
        ("temperature", 0),
    }


def test_an_empty_store_has_the_columns(store):
    store.compact()
    assert store.keep_only([]) == 0
    assert store.scan().collect().schema == SCHEMA
    assert list(SCHEMA) == [field.name for field in fields(Call)]


def test_the_stored_types_are_pinned():
    """They follow the table `llm_calls`, and files that users already have must still be read beside new ones."""
    assert {name: kind for name, kind in SCHEMA.items() if kind != pl.String} == {
        "made_at": pl.Datetime("us"),
        "prompt_tokens": pl.Int64,
        "completion_tokens": pl.Int64,
        "latency_seconds": pl.Float64,
        "bans_applied": pl.Boolean,
    }


def test_the_first_reply_wins_before_and_after_compaction(store, monkeypatch):
    monkeypatch.setattr(calls, "_PART_BYTES", 1)
    for made_at in (5, 2, 7, 3):
        write(store, call("a", f"at {made_at}", made_at), call(f"b{made_at}"))
    assert store.replies("model").get("a").text == "at 2"
    store.compact()
    write(store, call("a", "later", 9))
    assert store.replies("model").get("a").text == "at 2"
    store.compact()
    assert stored(store) == [("a", "at 2"), ("b2", "mud"), ("b3", "mud"), ("b5", "mud"), ("b7", "mud")]
    assert store.journals() == []
    assert store.scan().collect().schema == SCHEMA
    assert [store.replies("model").get(absent) for absent in ("0", "b4", "z")] == [None] * 3


def test_a_journal_cut_anywhere_keeps_its_whole_lines(store, tmp_path):
    path = write(store, call("a", "línea\u2028\n"), call("b"))
    content = path.read_bytes()
    for size in range(0, len(content) + 1, 7):
        cut = CallStore(tmp_path / str(size))
        (cut.folder / "journals").mkdir(parents=True)
        (cut.folder / "journals" / path.name).write_bytes(content[:size])
        found = [name for name in "ab" if cut.replies("model").get(name)]
        assert found == ["a", "b"][: content[:size].count(b"\n")]


def test_a_line_is_found_once_its_writer_finishes_it(store):
    path = write(store, call("a"))
    line = path.read_bytes()
    path.write_bytes(b"\0\0\0\n" + line[:20])
    assert store.replies("model").get("a") is None
    with path.open("ab") as file:
        file.write(line[20:])
    assert store.replies("model").get("a").text == "mud"


def test_a_failed_write_loses_nothing_before_or_after(store):
    journal = store.new_journal("model")
    journal.append(call("a"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            journal.append(call("b", "x" * 2000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    journal.append(call("c"))
    journal.close()
    store.compact()
    assert stored(store) == [("a", "mud"), ("c", "mud")]


@pytest.mark.parametrize("step", ["replace", "unlink"])
def test_a_crash_in_compaction_loses_and_doubles_nothing(store, monkeypatch, step):
    write(store, call("a"), call("b"))
    write(store, call("c", model="other"))
    original = getattr(Path, step)

    def crash(path, *arguments, **options):
        if step == "replace" or path.suffix == ".jsonl":
            raise KeyboardInterrupt
        return original(path, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, step, crash)
        store.compact()
    (store.folder / ".partial-0-model-0.parquet").write_bytes(b"half")
    assert len(stored(store)) < 3
    store.compact()
    assert [name for name, _ in stored(store)] == ["a", "b", "c"]
    assert list(store.folder.glob(".*")) == []


def test_pruned_and_deleted_replies_are_forgotten(store):
    write(store, call("a"), call("b"))
    write(store, call("c", model="other"))
    store.compact()
    assert store.replies("model").get("b")
    assert store.keep_only({"a", "never made"}) == 2
    assert stored(store) == [("a", "mud")]
    assert store.replies("model").get("b") is None
    shutil.rmtree(store.folder)
    assert store.replies("model").get("a") is None


@pytest.mark.parametrize("compactions", list(itertools.product([False, True], repeat=3)))
def test_a_withdrawn_reply_is_kept_and_the_next_takes_its_place(store, compactions):
    def compact_if(wanted):
        if wanted:
            store.compact("model")

    write(store, call("a", "!!!!", 5), call("b"))
    compact_if(compactions[0])
    open_already = store.replies("model")
    store.withdraw("model", ["a", "never made"])
    assert open_already.get("a") is None
    compact_if(compactions[1])
    assert store.replies("model").get("a") is None
    write(store, call("a", "silt", 3))  # from a host whose clock is behind
    compact_if(compactions[2])
    assert store.replies("model").get("a").text == "silt"
    assert store.spent_by("run") == (3, 9)
    assert stored(store) == [("a", "silt"), ("b", "mud")]
    store.keep_only(["b"])
    assert store.withdrawals() == []


def test_a_stored_reply_that_the_server_broke_off_is_no_answer(store):
    write(store, replace(call("a", "rural pov"), finish_reason="abort"))
    assert store.replies("model").get("a") is None
    store.compact()
    assert store.replies("model").get("a") is None
    write(store, call("a", "rural poverty", 2))
    store.compact()
    assert stored(store) == [("a", "rural poverty")]


def test_compacting_one_model_leaves_the_files_of_another(store):
    write(store, call("a"))
    journal = write(store, call("b", model="other"))
    half_written = store.folder / ".partial-0-other-0.parquet"
    half_written.write_bytes(b"half")
    store.compact("model")
    assert (store.journals(), half_written.exists()) == ([journal], True)
    store.compact("other")
    assert store.scan("other").collect()["call_id"].to_list() == ["b"]
