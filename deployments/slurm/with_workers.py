"""Runs a Knockon command with Slurm jobs as its workers. jobqueue.yaml, beside this file, describes one job."""

import argparse
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import dask.config
from dask_jobqueue import SLURMCluster
from distributed import Security

from knockon.flows.cluster import THREADS
from knockon.flows.environment import SCHEDULER_VARIABLE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", required=True, help="this machine's address on the compute nodes' network")
    parser.add_argument("--jobs", type=int, default=1, help="how many to keep queued or running")
    parser.add_argument("--gpus", type=int, default=0, help="for each job")
    parser.add_argument("command", nargs="+", help="after --, such as: knockon run experiment.toml")
    options = parser.parse_args()

    # Settings in Dask's environment variables come before the file's.
    dask.config.update(dask.config.config, dask.config.collect([Path(__file__).with_name("jobqueue.yaml")]))
    # Dask would otherwise pause or kill a worker for holding a model's weights; Slurm has its own limit.
    worker = ["--nthreads", str(THREADS + options.gpus), "--memory-limit", "0", "--dashboard-address", "127.0.0.1:0"]
    directives = dask.config.get("jobqueue.slurm.job-extra-directives")
    if options.gpus:
        worker += ["--resources", f"GPU={options.gpus}"]
        directives = [*directives, f"--gres=gpu:{options.gpus}"]
    # Dask runs whatever code reaches it, and other people use these machines.
    keys = Security.temporary()
    with SLURMCluster(
        processes=1,
        worker_extra_args=worker,
        job_extra_directives=directives,
        security=keys,
        scheduler_options={"host": options.host, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        env = {
            SCHEDULER_VARIABLE: cluster.scheduler_address,
            "DASK_DISTRIBUTED__COMM__TLS__CA_FILE": keys.tls_ca_file,
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT": keys.tls_client_cert,
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY": keys.tls_client_key,
        }
        command = subprocess.Popen(options.command, env=os.environ | env)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command gets Ctrl-C too, and its end cancels the jobs
        signal.signal(signal.SIGTERM, lambda *_: command.terminate())
        while command.returncode is None:
            cluster.scale(jobs=options.jobs)  # submits again those that Slurm has ended
            with suppress(subprocess.TimeoutExpired):
                command.wait(5)
    return command.returncode


if __name__ == "__main__":
    sys.exit(main())
