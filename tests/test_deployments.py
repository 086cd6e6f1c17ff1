import os
import subprocess
import sys
from pathlib import Path

import pytest

from knockon.adapters.readers.experiment_file import read_experiment

DEPLOYMENTS = Path(__file__).resolve().parents[1] / "deployments"


@pytest.mark.parametrize("name", ["laptop", "gpu-box", "cluster"])
def test_each_experiment_file_is_valid(name):
    assert read_experiment(DEPLOYMENTS / name / "experiment.toml").name == name


@pytest.mark.parametrize("script", ["head.sh", "worker.sh"])
def test_each_script_parses_and_asks_for_its_arguments(script):
    subprocess.run(["bash", "-n", DEPLOYMENTS / "cluster" / script], check=True)
    assert "usage:" in subprocess.run([DEPLOYMENTS / "cluster" / script], capture_output=True, text=True).stderr


def test_a_clusters_worker_leaves_malloc_alone(tmp_path):
    setting = "import dask, distributed; print(dask.config.get('distributed.nanny.pre-spawn-environ'))"
    (tmp_path / "dask").write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{setting}"\n')
    (tmp_path / "dask").chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output([DEPLOYMENTS / "cluster" / "worker.sh", "127.0.0.1", "0"], env=env, text=True)
    assert "'MALLOC_TRIM_THRESHOLD_': None" in printed
