-- Have the graphs grown or shrunk from run to run?
-- One row per published run, set-up and data set.
SELECT experiment, dataset, model, method, mode, run_id, started_at, graphs, longest_path_mean
FROM history.structure_summary
JOIN runs USING (experiment, run_id)
ORDER BY experiment, dataset, model, method, mode, started_at, setup_id
