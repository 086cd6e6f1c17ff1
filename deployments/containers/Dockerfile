# One image for every service. Build it from the repository's root.
FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && install /src/deployments/cluster/worker.sh /usr/local/bin/knockon-worker \
    && useradd --create-home knockon \
    && install -d -o knockon /data /state

# /state holds what can be made again: Prefect's database, and the models' downloads.
ENV KNOCKON_HOME=/data PREFECT_HOME=/state/prefect XDG_CACHE_HOME=/state/cache \
    DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false PREFECT_SERVER_UI_STATIC_DIRECTORY=/state/ui
USER knockon
WORKDIR /data
CMD ["knockon", "--help"]
