import pytest

from knockon.adapters.lake.lake import Lake


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "lake [1]")


@pytest.fixture(params=[1, 1000], ids=["day by day", "as one period"])
def periods(request, monkeypatch):
    monkeypatch.setattr("knockon.tasks.posts.periods.PERIOD_POSTS", request.param)
