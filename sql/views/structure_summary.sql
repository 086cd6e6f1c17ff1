-- One row per set-up and data set. Means and deviations leave out cyclic graphs, as the paper's do.
SELECT
    experiment,
    run_id,
    setup_id,
    dataset,
    method,
    model,
    mode,
    count(*) AS graphs,
    avg(has_cycle::INTEGER) AS cycle_ratio,
    avg(density) FILTER (NOT has_cycle) AS density_mean,
    stddev_samp(density) FILTER (NOT has_cycle) AS density_sd,
    avg(longest_path) FILTER (NOT has_cycle) AS longest_path_mean,
    stddev_samp(longest_path) FILTER (NOT has_cycle) AS longest_path_sd,
    avg(connectivity) FILTER (NOT has_cycle) AS connectivity_mean,
    stddev_samp(connectivity) FILTER (NOT has_cycle) AS connectivity_sd
FROM graph_metrics
GROUP BY ALL
