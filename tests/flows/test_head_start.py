"""A large job is asked while Prefect and Dask start, and its graphs are assembled meanwhile."""

import time

import psutil

from knockon.flows.head_start import FEWEST_CALLS

MANY = [(f"cause {n}", f"effect {n}") for n in range(FEWEST_CALLS + 200)]


def prepare(project, llm, pairs=MANY):
    project.write_csv("pairs.csv", pairs)
    project.serve("m", llm, max_concurrency=16)
    project.settings |= {"graphs": [{"models": ["m"]}], "compute": {"workers": 1}}
    return project.save()


def test_it_ends_with_a_killed_run_and_nothing_is_paid_for_twice(bare_project, llm):
    llm.latency = 0.05
    process = bare_project.start("run", prepare(bare_project, llm), env={"PREFECT_API_URL": None})
    while len(llm.requests) < 40 and process.poll() is None:
        time.sleep(0.02)
    children = psutil.Process(process.pid).children()
    process.kill()
    process.communicate()
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, 60)[1])
    assert 40 <= len(llm.requests) < len(MANY)

    llm.latency = 0.01
    more = [*MANY, *((f"{cause} again", effect) for cause, effect in MANY)]
    process = bare_project.start("run", prepare(bare_project, llm, more), env={"PREFECT_API_URL": None})
    _, err = process.communicate()
    assert process.returncode == 0 and "Traceback" not in err, err
    assert bare_project.value("SELECT count(DISTINCT pair_id) FROM graph_metrics") == len(more)
    assert len(llm.requests) <= len(more) + 16


def test_nothing_is_asked_about_a_broken_file(bare_project, llm, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    prepare(bare_project, llm, [*MANY, *[("", "no cause")] * len(MANY)])
    assert "rows were rejected" in bare_project.run(expect=1).err
    assert not llm.requests
