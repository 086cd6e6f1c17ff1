"""`serve = "vllm"` on workers that claim GPUs, with a stand-in for the executable."""

from tests.fakes.processes import survivors
from tests.fakes.vllm_stand_in import install, starts
from tests.project import PAIRS

COMMIT = "a" * 40


def test_each_model_starts_once_on_devices_of_its_own(project, vllm_starts):
    vllm_starts.unlink(missing_ok=True)
    sizes = {"small": 1, "large": 2, "huge": 8}
    project.settings |= {
        "models": {n: {"name": f"org/{n}", "serve": "vllm", "revision": COMMIT, "gpus": g} for n, g in sizes.items()},
        "graphs": [{"method": method, "models": list(sizes)} for method in ("chains", "end_to_end")],
    }
    project.run(expect=1)

    started = starts(vllm_starts)
    assert sorted((start["arguments"][1], start["CUDA_VISIBLE_DEVICES"]) for start in started) == [
        ("org/large", "0,1"),
        ("org/small", "0"),
    ]
    assert survivors([pid for start in started for pid in start["pids"]]) == []
    assert project.value("SELECT count(*) FROM graph_metrics") == 2 * 2 * len(PAIRS)
    [(model, reason)] = project.sql("SELECT DISTINCT model, reason FROM pair_failures")
    assert model == "huge"
    assert "8 GPU" in reason


def test_a_host_with_four_gpus_serves_two_large_models_at_once(project, tmp_path, monkeypatch):
    """Neither stand-in answers until both have started."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6,7")
    monkeypatch.setenv("KNOCKON_VLLM", str(install(tmp_path)))
    monkeypatch.setenv("STAND_IN_RECORD", str(tmp_path / "starts"))
    monkeypatch.setenv("STAND_IN_FATE", "company")
    project.settings |= {
        "models": {name: {"name": f"org/{name}", "serve": "vllm", "revision": COMMIT, "gpus": 2} for name in "ab"},
        "graphs": [{"models": ["a", "b"]}],
        "compute": {"workers": 1},
    }
    project.run()
    assert sorted(start["CUDA_VISIBLE_DEVICES"] for start in starts(tmp_path / "starts")) == ["4,5", "6,7"]
