import pytest

from knockon.models.classifiers.saved import READY_READER
from knockon.tasks.posts.reading import open_reader


@pytest.fixture(scope="session")
def reader():
    return open_reader(READY_READER)
