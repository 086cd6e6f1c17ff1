"""`serve = "vllm"` on a cluster with one two-GPU worker, with a stand-in for the executable."""

from tests.fakes.processes import survivors
from tests.fakes.vllm_stand_in import starts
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
