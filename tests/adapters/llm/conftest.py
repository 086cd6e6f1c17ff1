import pytest

from knockon.adapters.llm.calls import CallStore
from knockon.adapters.progress import listening
from tests.fakes.llm_server import FakeServer


@pytest.fixture
def store(tmp_path):
    return CallStore(tmp_path / "calls [new]")


@pytest.fixture
def server():
    with FakeServer(models=["tiny"]) as running:
        yield running


@pytest.fixture
def warned():
    messages = []
    with listening(messages.append):
        yield messages


@pytest.fixture
def impatient(monkeypatch):
    from knockon.adapters.llm.served import sender

    monkeypatch.setattr(sender, "FIRST_BACKOFF_SECONDS", 0.002)
    monkeypatch.setattr(sender, "FIRST_CONTACT_SECONDS", 0.1)
