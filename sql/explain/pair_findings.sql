-- One row per verdict on the input pair of the graph $2 in the experiment $1, and statement behind it.
SELECT cause, effect, reference, matcher, verdict, is_valid, reason, statements, documents,
    evidence.* EXCLUDE (experiment, run_id, cause, effect, reference, matcher)
FROM pair_verdicts
JOIN graph_metrics USING (experiment, dataset, pair_id)
LEFT JOIN verdict_evidence AS evidence USING (experiment, reference, matcher, cause, effect)
WHERE experiment = $1 AND graph_id = $2
ORDER BY reference, matcher, path, step, section, statement
