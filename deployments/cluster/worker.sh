#!/usr/bin/env bash
# Starts one Dask worker that holds this machine's GPUs. Run it again with 0 for each further worker process.
set -euo pipefail
head=${1:?usage: worker.sh HEAD_ADDRESS GPUS}
gpus=${2:?usage: worker.sh HEAD_ADDRESS GPUS}
export DO_NOT_TRACK=1
# With Dask's own value, malloc hands each freed tensor's pages back, and the next one faults them in again.
export DASK_DISTRIBUTED__NANNY__PRE_SPAWN_ENVIRON="{'MALLOC_TRIM_THRESHOLD_': None}"

options=(--name "$(hostname)-$$" --nthreads $((4 + gpus)) --no-dashboard --dashboard-address 127.0.0.1:0)
# Dask would otherwise pause or kill the worker for holding a model's weights.
options+=(--memory-limit 0)
if ((gpus > 0)); then
    knockon install-vllm
    options+=(--resources "GPU=$gpus")
fi
exec dask worker "tcp://$head:8786" "${options[@]}"
