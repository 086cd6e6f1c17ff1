-- One row per published graph of a pair that fits the given settings: the latest run's first, and one model's
-- before a crowd's.
SELECT graph_id, experiment, setups.model, setups.method, setups.mode, graph_metrics.stale
FROM graph_metrics
JOIN pairs USING (experiment, run_id, dataset, pair_id)
JOIN setups USING (experiment, run_id, setup_id)
WHERE lower(cause) = lower(trim($cause)) AND lower(effect) = lower(trim($effect))
    AND ($model IS NULL OR $model IN (setups.model, model_name))
    AND ($method IS NULL OR setups.method = $method)
    AND ($mode IS NULL OR setups.mode = $mode)
    AND ($iterations IS NULL OR iterations = $iterations)
    AND ($seed IS NULL OR seed = $seed)
ORDER BY graph_metrics.stale, run_id DESC, len(members), edges DESC, graph_id
