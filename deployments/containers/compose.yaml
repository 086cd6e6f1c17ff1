# Prefect's server, a Dask scheduler, workers, and a nightly run of $STUDY/experiment.toml.
name: knockon

x-knockon: &knockon
  build:
    context: ../..
    dockerfile: deployments/containers/Dockerfile
  init: true
  restart: unless-stopped
  # HF_TOKEN and API keys, one NAME=value a line.
  env_file:
    - path: secrets.env
      required: false
  environment:
    PREFECT_API_URL: http://prefect:4200/api
    PREFECT_UI_URL: http://127.0.0.1:4200
    PREFECT_SERVER_UI_API_URL: /api
    PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
    KNOCKON_SCHEDULER: tcp://scheduler:8786
  volumes:
    - ${STUDY:?set STUDY to the folder that holds experiment.toml and its inputs}:/study:ro
    - data:/data
    - state:/state

services:
  prefect:
    <<: *knockon
    command: prefect server start --host 0.0.0.0 --port 4200
    ports: ["127.0.0.1:4200:4200"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 5s
      start_period: 2m

  scheduler:
    <<: *knockon
    command: dask scheduler --host 0.0.0.0 --port 8786 --dashboard-address 0.0.0.0:8787
    ports: ["127.0.0.1:8787:8787"]

  worker:
    <<: *knockon
    command: knockon-worker scheduler 0
    depends_on: [scheduler]

  schedule:
    <<: *knockon
    command: knockon schedule /study/experiment.toml --cron "0 2 * * *"
    # A run that is going gets 30 s to stop.
    stop_grace_period: 1m
    depends_on:
      prefect:
        condition: service_healthy
      worker:
        condition: service_started

volumes:
  data:
  state:
