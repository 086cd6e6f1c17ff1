-- One row per published graph that passes the filters; a null filter passes all.
SELECT
    graphs.experiment, graphs.run_id, graph_id, setup_id, dataset, pair_id, cause, effect, polarity,
    graphs.method, graphs.model, graphs.mode, crowd, iterations, seed, graphs.stale
FROM graph_metrics AS graphs
JOIN pairs USING (run_id, dataset, pair_id)
JOIN setups USING (run_id, setup_id)
WHERE coalesce(graphs.experiment = $experiment, true)
    AND coalesce(dataset = $dataset, true)
    AND coalesce(pair_id = $pair, true)
    AND coalesce(contains(lower(cause), lower($cause::VARCHAR)), true)
    AND coalesce(contains(lower(effect), lower($effect::VARCHAR)), true)
    AND coalesce(graphs.model = $model, true)
    AND coalesce(graphs.method = $method, true)
    AND coalesce(graphs.mode = $mode, true)
    AND coalesce(graph_id = $graph, true)
ORDER BY graphs.experiment, dataset, cause, effect, pair_id, graphs.method, graphs.model, setup_id
