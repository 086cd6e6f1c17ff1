# One worker's job. dask-jobqueue's documentation lists the other keys.
jobqueue:
  slurm:
    name: knockon-worker
    queue: null # the partition; null is your site's default
    account: null
    cores: 8
    memory: 64GiB
    walltime: "04:00:00"
    # The nodes must see both folders. The second holds the workers' keys while the command runs.
    log-directory: slurm-logs
    shared-temp-directory: "~"
    job-extra-directives: []
    job-script-prologue:
      # With Dask's own value, malloc hands each freed tensor's pages back, and the next one faults them in again.
      - export DASK_DISTRIBUTED__NANNY__PRE_SPAWN_ENVIRON="{'MALLOC_TRIM_THRESHOLD_':None}"
      - export DO_NOT_TRACK=1
