#!/usr/bin/env bash
# Starts the Prefect server and the Dask scheduler, and stops both when either ends.
set -euo pipefail
address=${1:?usage: head.sh PRIVATE_ADDRESS}
export DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false PREFECT_API_URL="http://$address:4200/api"

trap 'kill $(jobs -p) 2>/dev/null' EXIT
prefect server start --host "$address" --port 4200 &
dask scheduler --host "$address" --port 8786 --dashboard-address 127.0.0.1:8787 &
wait -n
