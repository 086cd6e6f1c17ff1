"""The Prefect flow of a run. It can be deployed, since its parameters are all that it needs."""

from contextlib import ExitStack, suppress
from pathlib import Path

from prefect import State, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import FailedRun, TerminationSignal
from prefect.runtime import flow_run
from prefect.states import Cancelled, Failed

from ..adapters.collect import collecting
from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import read_experiment
from ..adapters.warehouse.summary import closing_line
from ..data_contracts.errors import KnockonError
from .cluster import Cluster, dask_cluster
from .dispatch import Dispatcher, subflow
from .environment import set_library_defaults
from .head_start import HeadStart
from .ledger import Run, running
from .prefect_server import prefect_server
from .publish import publish, publishing
from .watcher import STARTING

# `knockon run` has begun its run, and its cluster, before it knows that it needs Prefect. By workspace.
_begun: dict[str, tuple[Run, Cluster, HeadStart | None]] = {}


def _experiment_name() -> str:
    file = Path(flow_run.parameters["experiment_file"])
    with suppress(KnockonError):  # the flow itself says what is wrong with the file
        return read_experiment(file).name
    return file.stem


@task(name="collect posts", cache_policy=NO_CACHE, persist_result=False)
def collect_posts(folder: str) -> None:
    """Adds new posts to a dump folder."""
    results = list(collecting.collect(Path(folder)))
    for collected in results:
        get_run_logger().info("%s", collected)
    if failed := [str(collected) for collected in results if collected.failure]:
        raise KnockonError("\n".join(failed))


@flow(name="knockon", flow_run_name=_experiment_name, persist_result=False)
def knockon_run(
    experiment_file: str, home: str, retry_failed: bool = False, collect: list[str] | None = None
) -> State | None:
    """Brings every result of an experiment up to date in the workspace at `home`, after any folders in `collect`."""
    set_library_defaults()
    begun = None
    with ExitStack() as stack:
        if home in _begun:
            run, cluster, begun = _begun[home]
        elif Workspace.at(home).is_locked():
            return Cancelled(
                name="Skipped", message="Another run is using the workspace. The next one does whatever is left."
            )
        else:
            for folder in collect or ():
                collect_posts(folder, return_state=True)  # what is there already is still worth a run
            run = stack.enter_context(running(Path(experiment_file), Workspace.at(home), _Log(), retry_failed))
            cluster = run.plan.has_work() and stack.enter_context(dask_cluster(run.plan.experiment.compute))
        with publishing(run):
            finished = []
            if cluster:
                finished = Dispatcher(run, cluster.address(), begun).run_flows()
                cluster.release()
            subflow("publish", publish, run, finished).result()
    if run.record.status != "succeeded":
        return Failed(message=closing_line(run.record))
    get_run_logger().info("%s", closing_line(run.record))
    return None


def run_flow(run: Run, experiment_file: Path, retry_failed: bool, begun: HeadStart | None) -> None:
    """A run that is incomplete says so in its record."""
    home = str(run.workspace.root)
    with dask_cluster(run.plan.experiment.compute) as cluster, prefect_server(), suppress(FailedRun):
        cluster.address()
        run.watcher.progress(STARTING, 1)
        _begun[home] = run, cluster, begun
        try:
            knockon_run(str(experiment_file.resolve()), home, retry_failed)
        except Exception as error:
            # Within a flow Prefect handles SIGTERM, and Pydantic may wrap what its handler raises.
            if isinstance(error.__cause__, TerminationSignal):
                raise KeyboardInterrupt from error
            raise
        finally:
            del _begun[home]


class _Log:
    """Watches a run that has no terminal."""

    def __init__(self) -> None:
        self._logger = get_run_logger()

    def progress(self, activity: str, share: float) -> None:
        """Each task has its own state and log."""

    def warn(self, message: str) -> None:
        self._logger.warning("%s", message)
