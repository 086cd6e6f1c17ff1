"""A few of the kills of benchmarks/soak.py."""

import pytest

from benchmarks import soak

pytestmark = pytest.mark.slow


def test_a_killed_run_worker_or_server_ends_as_a_calm_run_does(tmp_path):
    soak.write_inputs(tmp_path)
    calms = {False: soak.calm_run(tmp_path, with_posts=False)}
    told = [soak.trial(seed, tmp_path, calms) for seed in (3, 4, 12)]
    assert [line.split()[0] for line in told] == ["run", "worker", "llm"]
