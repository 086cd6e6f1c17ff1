import os
from pathlib import Path

import pytest

from knockon.flows.environment import set_library_defaults
from knockon.flows.prefect_server import one_certificate
from tests.fakes import vllm_stand_in
from tests.fakes.llm_server import FakeServer
from tests.project import Project
from tests.services import dask_service, prefect_service

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Tests that use one of these need a server, a cluster, a browser or a model.
SLOW_FIXTURES = {"prefect_url", "scheduler", "small_encoder", "browser", "shared_data", "llm"}
# So do nearly all of these. `make quick` does not even import them, since torch takes seconds.
SLOW_PATHS = (
    "adapters/hub",
    "adapters/llm",
    "api",
    "cli/test_fetch.py",
    "flows",
    "models/baselines",
    "models/cast",
    "models/classifiers",
    "models/reader",
    "models/tuned",
    "released",
    "tasks/classifiers",
    "tasks/posts/labels",
    "tasks/references",
)

set_library_defaults()
# Tests run side by side, and threads that spin while they wait would take the others' cores.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def pytest_configure(config):
    os.environ["PREFECT_API_SSL_CERT_FILE"] = str(one_certificate(config.rootpath / ".pytest_cache"))


def is_in_slow_path(path):
    return any(path.is_relative_to(Path(__file__).parent / slow) for slow in SLOW_PATHS)


def pytest_ignore_collect(collection_path, config):
    return ("not slow" in config.option.markexpr and is_in_slow_path(collection_path)) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames) or is_in_slow_path(item.path):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def small_encoder(tmp_path_factory):
    """The folder of a real encoder, cut down to two layers so that it trains in seconds."""
    from transformers import AutoModel, AutoTokenizer

    folder, name = tmp_path_factory.mktemp("encoder"), "sentence-transformers/all-MiniLM-L6-v2"
    AutoModel.from_pretrained(name, num_hidden_layers=2).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def prefect_url(tmp_path_factory):
    with prefect_service(tmp_path_factory.mktemp("prefect")) as url:
        yield url


@pytest.fixture(scope="session")
def vllm_starts(tmp_path_factory):
    """The file in which the shared cluster's vLLM stand-in notes each start."""
    return tmp_path_factory.mktemp("vllm") / "starts.jsonl"


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory, vllm_starts):
    folder = tmp_path_factory.mktemp("dask")
    env = {"KNOCKON_VLLM": str(vllm_stand_in.install(folder)), "STAND_IN_RECORD": str(vllm_starts)}
    with dask_service(folder, env) as address:
        yield address


@pytest.fixture
def bare_project(tmp_path, capsys):
    """A project whose runs start their own Prefect server and Dask cluster."""
    return Project(tmp_path, capsys)


@pytest.fixture
def project(bare_project, prefect_url, scheduler, monkeypatch):
    """A project on the test session's Prefect server and Dask cluster, which spares each run their start."""
    monkeypatch.setenv("PREFECT_API_URL", prefect_url)
    bare_project.settings["compute"] = {"scheduler": scheduler}
    return bare_project


@pytest.fixture
def llm():
    with FakeServer() as server:
        yield server
