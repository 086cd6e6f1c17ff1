"""A few of the kills of benchmarks/soak.py."""

import pytest

from benchmarks import soak

pytestmark = pytest.mark.slow


def test_a_killed_run_worker_or_server_ends_as_a_calm_run_does(tmp_path):
    soak.write_inputs(tmp_path)
    calm = soak.calm_run(tmp_path)
    told = [soak.trial(seed, tmp_path, calm) for seed in range(3)]
    assert [line.split()[0] for line in told] == ["run", "worker", "llm"]
