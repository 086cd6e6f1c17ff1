import pytest

from tests.adapters.brief.sample import two_storms
from tests.fakes.results import RUN, TWIN, workspace_with


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    return workspace_with(tmp_path_factory.mktemp("brief"), two_storms(), runs=(RUN, TWIN))
