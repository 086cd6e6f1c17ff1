"""The real engine, through real Dask workers. docs/models.md says how to run it."""

import json
import threading
from contextlib import suppress

import psutil
import pytest

from knockon.adapters.devices import count_gpus
from knockon.adapters.llm.backend import ModelUnavailable
from knockon.adapters.llm.vllm.installation import find_vllm
from knockon.examples import EXAMPLE
from tests.fakes.processes import survivors
from tests.project import PAIRS
from tests.services import wait_until

pytestmark = pytest.mark.opt_in


def served(size):
    gpus = min(1, count_gpus())
    arguments = ["--max-model-len", "4096", "--enforce-eager", "--kv-cache-memory-bytes", str(2**30)]
    arguments += ["--gpu-memory-utilization", "0.2"]
    return {"name": f"HuggingFaceTB/SmolLM2-{size}-Instruct", "serve": "vllm", "gpus": gpus, "vllm_args": arguments}


def engines(run):
    found = []
    for child in psutil.Process(run.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * ("EngineCore" in child.name() + " ".join(child.cmdline()))
    return found


def test_every_kind_of_work_with_the_engine_killed_halfway(bare_project):
    try:
        find_vllm()
    except ModelUnavailable as missing:
        pytest.skip(str(missing))
    project, posts = bare_project, EXAMPLE.parent / "data" / "raw-tweets.csv"
    project.settings |= {
        "models": {"small": served("135M"), "larger": served("360M")},
        "crowds": {"both": ["small", "larger"]},
        "graphs": [
            {"models": ["small", "larger", "both"], "max_tokens": 96},
            {"models": ["small"], "method": "mcts", "iterations": 3, "rollout_length": 3},
        ],
        "corpora": {"flood": {"path": str(posts), "labeller": {"model": "larger", "tweets": 6}}},
    }
    run, killed = project.start("run", project.save()), []

    def kill_halfway():
        def searches():
            return sum(file.read_text().count('"bans_applied":true') for file in project.home.glob("calls/journals/*"))

        wait_until(lambda: run.poll() is not None or searches() >= 20, seconds=1500)
        killed.extend(engines(run))
        for engine in killed:
            engine.kill()

    threading.Thread(target=kill_halfway, daemon=True).start()
    out, err = run.communicate()
    assert run.returncode == 0, err + out
    assert killed
    assert "is being started again" in err
    assert survivors([engine.pid for engine in killed]) == []

    asked = (
        "SELECT method, model, dataset FROM graph_metrics UNION ALL SELECT method, model, dataset FROM pair_failures"
    )
    assert project.sql(f"SELECT DISTINCT count(*) FROM ({asked}) GROUP BY method, model") == [(len(PAIRS),)]
    assert project.value("SELECT count(DISTINCT setup_id) FROM graph_metrics") == 4
    assert project.sql("SELECT bans_applied FROM setups WHERE method = 'mcts'") == [(True,)]
    assert project.value("SELECT bool_and(adjustments LIKE '%top_k = -1%') FROM llm_calls")
    labels = project.sql("SELECT reply FROM llm_calls JOIN label_requests USING (call_id) WHERE finish_reason = 'stop'")
    assert labels
    assert all(json.loads(reply) and "\n" not in reply for (reply,) in labels)
    for log in sorted(project.home.glob("logs/*")):
        print(log.name, *(line for line in log.read_text().splitlines() if "prefix cache served" in line))
