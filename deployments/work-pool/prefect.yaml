# `prefect deploy` takes the two absolute paths from the environment. The pool's workers need Knockon installed.
name: knockon

# The flow is imported from the installed package, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: /

deployments:
  - name: nightly
    entrypoint: knockon.flows.pipeline.knockon_run
    parameters:
      experiment_file: "{{ $KNOCKON_EXPERIMENT }}"
      home: "{{ $KNOCKON_HOME }}"
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    work_pool:
      name: knockon
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
