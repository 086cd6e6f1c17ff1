import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from knockon.adapters.llm import vllm
from knockon.adapters.llm.backend import ModelUnavailable
from knockon.adapters.llm.connect import Access
from knockon.adapters.llm.identity import identify
from knockon.data_contracts.errors import KnockonError
from knockon.data_contracts.experiment.models import ModelSpec
from knockon.models.llm import Reply
from tests.fakes import vllm_stand_in
from tests.fakes.access import ask, questions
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
    port = start["arguments"][7]
    assert " ".join(start["arguments"]) == (
        f"serve owner/tiny --served-model-name owner/tiny --host 127.0.0.1 --port {port} "
        f"--revision {COMMIT} --tensor-parallel-size 2 --max-model-len 4096"
    )


def test_two_threads_serve_two_models_at_once(starts, store):
    models = [access(("0", "1"), gpus=2), access(("2", "3"), gpus=2, name="owner/other")]
    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(lambda model: ask(model, store, questions(5)), models))
    assert all(isinstance(reply, Reply) for each in replies for reply in each)
    assert sorted(start["CUDA_VISIBLE_DEVICES"] for start in starts()) == ["0,1", "2,3"]


def test_its_port_is_held_while_it_starts(starts, store, monkeypatch):
    def serve_arguments(spec, identity, port):
        with socket.socket() as other, pytest.raises(OSError, match="in use"):
            other.bind(("127.0.0.1", port))
        return original(spec, identity, port)

    original = vllm.serve_arguments
    monkeypatch.setattr(vllm, "serve_arguments", serve_arguments)
    assert isinstance(ask(access(), store, questions(1))[0], Reply)


def test_a_folder_has_no_revision_and_the_users_parallelism_stands(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    model = access(name=str(tmp_path), revision=None, gpus=2, vllm_args=["-pp", 2])
    assert vllm.serve_arguments(model.spec, model.identity, 1)[7:] == ["-pp", "2"]


@pytest.mark.parametrize("fate", ["exit:4", "engine:4"])
def test_it_is_restarted_when_it_dies(starts, store, monkeypatch, warned, fate):
    monkeypatch.setenv("STAND_IN_FATE", fate)
    replies = ask(access(max_concurrency=1, retries=0), store, questions(7))
    assert all(isinstance(reply, Reply) for reply in replies)
    assert len(starts()) == 2
    assert "started again" in warned[0]


def test_restarts_are_bounded(starts, store, monkeypatch):
    monkeypatch.setenv("STAND_IN_FATE", "exit:0")
    monkeypatch.setattr(vllm, "MOST_RESTARTS", 1)
    failures = ask(access(), store, questions(5))
    assert all(isinstance(failure, ModelUnavailable) and "died 2 times" in str(failure) for failure in failures)
    assert len(starts()) == 2


def test_a_failed_start_shows_the_log_and_is_not_repeated(starts, store, monkeypatch):
    monkeypatch.setenv("STAND_IN_FATE", "no start")
    failures = ask(access(), store, questions(5))
    assert all(isinstance(f, ModelUnavailable) and "CUDA out of memory" in str(f) for f in failures)
    assert len(starts()) == 1


def test_only_a_finished_installation_is_found(tmp_path, monkeypatch):
    monkeypatch.delenv("KNOCKON_VLLM", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    home = tmp_path / "knockon" / f"vllm-{vllm.VLLM_VERSION}"
    home.mkdir(parents=True)
    uv = tmp_path / "uv"
    uv.write_text('#!/bin/sh\n[ "$1" = venv ]\n')
    uv.chmod(0o755)
    with pytest.raises(KnockonError, match="could not be installed"):
        vllm.install_vllm()
    with pytest.raises(ModelUnavailable, match="knockon install-vllm"):
        vllm.find_vllm()
    uv.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/asked"\n')
    assert str(vllm.install_vllm()) == vllm.find_vllm() == str(home / "bin" / "vllm")
    assert (tmp_path / "asked").read_text().split()[-1] == f"vllm=={vllm.VLLM_VERSION}"
