"""A run's own cluster replaces its workers, whenever and however they end."""

import os
import signal

import dask.config
import psutil
import pytest
from distributed import Client

from knockon.data_contracts.errors import KnockonError
from knockon.data_contracts.experiment.experiment import Compute
from knockon.flows import cluster
from knockon.flows.cluster import dask_cluster
from knockon.flows.environment import SCHEDULER_VARIABLE
from tests.fakes.processes import survivors
from tests.services import wait_until


def workers():
    children = (child.as_dict(["pid", "cmdline"]) for child in psutil.Process().children())
    return {child["pid"] for child in children if "--multiprocessing-fork" in (child["cmdline"] or ())}


@pytest.mark.slow
def test_the_only_worker_is_replaced():
    seen = workers()

    def kill_the_next():
        [pid] = wait_until(lambda: workers() - seen, seconds=60)
        seen.add(pid)
        os.kill(pid, signal.SIGKILL)

    # On a busy machine, a replacement takes longer to start than Dask's own clusters wait for it.
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "10ms"}), dask_cluster(Compute(workers=1)) as own:
        kill_the_next()  # before it has ever connected
        with Client(own.address(), set_as_default=False) as client:
            kill_the_next()
            kill_the_next()  # its replacement, while that starts
            leaving = client.submit(os.getpid, pure=False).result(timeout=60)
            client.run(lambda dask_worker: dask_worker.loop.add_callback(dask_worker.close))  # and its nanny with it
            assert survivors([leaving], seconds=60) == []
            last = client.submit(os.getpid, pure=False).result(timeout=60)
    assert last not in {*seen, leaving}
    assert survivors([last]) == []


@pytest.mark.slow
def test_a_worker_that_can_never_start_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster, "_MOST_FAILED_STARTS", 2)
    with (
        dask.config.set({"distributed.worker.preload": ["raise OSError('no room')\n"]}),
        dask_cluster(Compute(workers=1)) as own,
        pytest.raises(KnockonError, match=r"did not start.*no room"),
    ):
        own.address()


def test_the_experiments_scheduler_comes_before_the_environments(monkeypatch):
    monkeypatch.setenv(SCHEDULER_VARIABLE, "tcp://127.0.0.1:1")
    with dask_cluster(Compute(workers=3)) as ambient, dask_cluster(Compute(scheduler="tcp://127.0.0.1:2")) as named:
        assert (ambient.address(), named.address()) == ("tcp://127.0.0.1:1", "tcp://127.0.0.1:2")
