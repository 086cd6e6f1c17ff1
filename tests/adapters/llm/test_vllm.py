import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from knockon.adapters.llm.backend import ModelUnavailable
from knockon.adapters.llm.connect import Access, connect
from knockon.adapters.llm.identity import identify
from knockon.adapters.llm.vllm import installation, server
from knockon.adapters.llm.vllm.arguments import serve_arguments
from knockon.data_contracts.errors import KnockonError
from knockon.data_contracts.experiment.models import ModelSpec
from knockon.models.llm import Reply
from tests.fakes import vllm_stand_in
from tests.fakes.access import ask, question, questions, served
from tests.fakes.processes import survivors

COMMIT = "c0" * 20


def access(devices=("0",), **keys):
    spec = ModelSpec(**{"name": "owner/tiny", "revision": COMMIT, "serve": "vllm", **keys})
    return Access(spec, identify(spec, None), devices=devices)


@pytest.fixture
def starts(tmp_path, monkeypatch, impatient):
    record = tmp_path / "starts"
    monkeypatch.setenv("KNOCKON_VLLM", str(vllm_stand_in.install(tmp_path)))
    monkeypatch.setenv("STAND_IN_RECORD", str(record))
    monkeypatch.delenv("VLLM_NO_USAGE_STATS", raising=False)
    yield lambda: vllm_stand_in.starts(record)
    assert survivors([pid for start in vllm_stand_in.starts(record) for pid in start["pids"]]) == []


def test_it_is_started_once_on_its_devices_and_only_when_needed(starts, store):
    model = access(("2", "3"), gpus=2, vllm_args="--max-model-len 4096")
    replies = ask(model, store, questions(10, banned=("rain",)))
    assert all(reply.bans_applied for reply in replies)
    assert ask(model, store, questions(10, banned=("rain",))) == replies
    [start] = starts()
    assert (start["CUDA_VISIBLE_DEVICES"], start["VLLM_NO_USAGE_STATS"]) == ("2,3", "1")
    assert start["VLLM_USE_FLASHINFER_SAMPLER"] == "0"
    options = dict(zip(start["arguments"][::2], start["arguments"][1::2], strict=True))
    assert json.loads(options.pop("--structured-outputs-config"))["disable_any_whitespace"]
    assert not Path(options.pop("--uds")).parent.exists()
    assert options == {
        "serve": "owner/tiny",
        "--served-model-name": "owner/tiny",
        "--revision": COMMIT,
        "--tensor-parallel-size": "2",
        "--generation-config": "vllm",
        "--max-model-len": "4096",
    }


def test_two_threads_serve_two_models_at_once(starts, store):
    models = [access(("0", "1"), gpus=2), access(("2", "3"), gpus=2, name="owner/other")]
    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(lambda model: ask(model, store, questions(5)), models))
    assert all(isinstance(reply, Reply) for each in replies for reply in each)
    assert sorted(start["CUDA_VISIBLE_DEVICES"] for start in starts()) == ["0,1", "2,3"]


def test_it_listens_only_where_no_other_user_can_reach(starts, store):
    async def look():
        async with connect({"model": access()}, store, "run") as models:
            await models["model"].generate(question())
            [start] = starts()
            folder = Path(start["arguments"][start["arguments"].index("--uds") + 1]).parent
            return folder.stat().st_mode & 0o777, psutil.Process(start["pids"][0]).net_connections("inet")

    assert asyncio.run(look()) == (0o700, [])


def test_any_vllm_is_told_how_to_sample_and_earlier_replies_still_serve(llm, store):
    llm.models = ["tiny"]
    model, [earlier, later] = served(llm.url), questions(2)
    first = ask(model, store, [earlier])
    llm.owned_by = "vllm"
    assert ask(model, store, [earlier, later])[:1] == first
    ask(served(llm.url, extra={"top_k": 20}, omit=["min_p"]), store, [later])
    sent = [[body.get(name) for name in ("top_k", "min_p", "repetition_penalty")] for body in llm.requests]
    assert sent == [[None, None, None], [-1, 0, 1], [20, None, 1]]
    store.compact()
    recorded = store.scan(model.identity.key).sort("made_at").collect()["adjustments"].to_list()
    assert recorded == [None, "top_k = -1, min_p = 0, repetition_penalty = 1"]


def test_a_folder_has_no_revision_and_the_users_options_stand(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    own = ["-pp", "2", "--generation_config=auto", "--structured-outputs-config.backend", "xgrammar"]
    model = access(name=str(tmp_path), revision=None, gpus=2, vllm_args=own)
    assert serve_arguments(model.spec, model.identity, tmp_path)[5:] == own


@pytest.mark.parametrize("fate", ["exit:4", "engine:4"])
def test_it_is_restarted_when_it_dies(starts, store, monkeypatch, warned, fate):
    monkeypatch.setenv("STAND_IN_FATE", fate)
    replies = ask(access(max_concurrency=1, retries=0), store, questions(7))
    assert all(isinstance(reply, Reply) for reply in replies)
    assert len(starts()) == 2
    assert "started again" in warned[0]


def test_restarts_are_bounded(starts, store, monkeypatch):
    monkeypatch.setenv("STAND_IN_FATE", "exit:0")
    monkeypatch.setattr(server, "MOST_RESTARTS", 1)
    failures = ask(access(), store, questions(5))
    assert all(isinstance(failure, ModelUnavailable) and "died 2 times" in str(failure) for failure in failures)
    assert len(starts()) == 2


def test_a_failed_start_quotes_the_first_error_keeps_the_log_and_is_not_repeated(starts, store, monkeypatch):
    monkeypatch.setenv("STAND_IN_FATE", "no start")
    failures = ask(access(), store, questions(5))
    [log] = (store.folder.parent / "logs").iterdir()
    assert all(isinstance(failure, ModelUnavailable) for failure in failures)
    assert str(failures[0]).splitlines() == [
        "vLLM exited while starting for owner/tiny: torch.OutOfMemoryError: CUDA out of memory",
        f"Check `gpus` and `vllm_args` against its log, {log}.",
    ]
    assert "See root cause above" in log.read_text()
    assert len(starts()) == 1


def test_only_a_finished_installation_is_found(tmp_path, monkeypatch):
    monkeypatch.delenv("KNOCKON_VLLM", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    home = tmp_path / "knockon" / f"vllm-{installation.OLDEST}"
    home.mkdir(parents=True)
    uv = tmp_path / "uv"
    uv.write_text('#!/bin/sh\n[ "$1" = venv ]\n')
    uv.chmod(0o755)
    with pytest.raises(KnockonError, match="could not be installed"):
        installation.install_vllm()
    with pytest.raises(ModelUnavailable, match="knockon install-vllm"):
        installation.find_vllm()
    uv.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/asked"\n')
    assert str(installation.install_vllm()) == installation.find_vllm() == str(home / "bin" / "vllm")
    assert (tmp_path / "asked").read_text().split()[-1] == f"vllm=={installation.OLDEST}"

    newer = home.with_name("vllm-0.41.2")
    (newer / "lib/python3.11/site-packages/vllm-0.41.2+cpu.dist-info").mkdir(parents=True)
    executable = str(installation.install_vllm("0.41.2"))
    assert installation.checked_vllm(None) == (executable, "0.41.2+cpu")
    assert installation.find_vllm(installation.OLDEST) == str(home / "bin" / "vllm")
    assert [bool(installation.out_of_range(version)) for version in ("0.29.1", "0.36.2", "0.41.2")] == [1, 0, 1]
    with pytest.raises(ModelUnavailable, match=r"knockon install-vllm 0\.33\.0"):
        installation.checked_vllm("0.33.0")
