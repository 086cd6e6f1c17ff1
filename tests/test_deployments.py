import subprocess
from pathlib import Path

import pytest

from knockon.tasks.experiment_file import read_experiment

DEPLOYMENTS = Path(__file__).resolve().parents[1] / "deployments"


@pytest.mark.parametrize("name", ["laptop", "gpu-box", "cluster"])
def test_each_experiment_file_is_valid(name):
    assert read_experiment(DEPLOYMENTS / name / "experiment.toml").name == name


@pytest.mark.parametrize("script", ["head.sh", "worker.sh"])
def test_each_script_parses_and_asks_for_its_arguments(script):
    subprocess.run(["bash", "-n", DEPLOYMENTS / "cluster" / script], check=True)
    assert "usage:" in subprocess.run([DEPLOYMENTS / "cluster" / script], capture_output=True, text=True).stderr
