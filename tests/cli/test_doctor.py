import pytest
import torch

from knockon.adapters.devices import torch_device
from knockon.adapters.progress import listening
from knockon.data_contracts.errors import KnockonError
from knockon.models import hardware
from tests.fakes import vllm_stand_in
from tests.fakes.llm_server import FakeServer


def test_each_failure_has_its_remedy(bare_project, llm, monkeypatch, tmp_path):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("KNOCKON_VLLM", str(vllm_stand_in.install(tmp_path)))
    folder = tmp_path / "weights"
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(b"0")
    with FakeServer(honours_bans=False) as deaf, FakeServer(api_key="key") as locked:
        for name, server in (("good", llm), ("deaf", deaf), ("locked", locked)):
            bare_project.serve(name, server)
        own = {"name": str(folder), "serve": "vllm"}
        bare_project.settings["models"] |= {"cpu": own | {"gpus": 0}, "big": own | {"gpus": 4}}
        bare_project.settings["models"]["new"] = own | {"gpus": 0, "vllm_version": "0.35.0"}
        outcome = bare_project.knockon("doctor", bare_project.save())
    assert outcome.status == 1
    for state, words in [
        ("ok", "disk: "),
        ("ok", "model good: bans: They work"),
        ("warning", "model deaf: bans: Token bans cannot be applied"),
        ("failed", "name that with `api_key_env`"),
        ("ok", "model cpu: bans: They work"),
        ("failed", "model big: GPUs: It needs 4"),
        ("failed", "knockon install-vllm 0.35.0"),
    ]:
        assert any(line.startswith(state) and words in line for line in outcome.out.splitlines()), (words, outcome.out)
    assert not bare_project.home.exists()


@pytest.fixture
def old_card(monkeypatch):
    """As torch behaves on a card that it has no kernels for."""

    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch, "ones", no_kernel)
    facts = {
        "is_available": True,
        "get_device_name": "V100",
        "get_device_capability": (7, 0),
        "get_arch_list": ["sm_75"],
    }
    for name, value in facts.items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    hardware.gpu_problem.cache_clear()
    yield
    hardware.gpu_problem.cache_clear()


@pytest.mark.slow
@pytest.mark.parametrize(("is_listed", "cause"), [(True, "capability is 7.0"), (False, "driver for CUDA 13.0")])
def test_a_gpu_that_cannot_work_is_named_and_never_used(old_card, monkeypatch, is_listed, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_listed)
    warned = []
    with listening(warned.append):
        for wanted in ("cpu", "auto"):
            with torch_device(wanted, has_gpu=True):
                assert hardware.best_device().type == "cpu"
    assert [cause in warning for warning in warned] == [True]
    with pytest.raises(KnockonError, match=cause), torch_device("cuda", has_gpu=True):
        pass
