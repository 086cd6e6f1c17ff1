-- One row per verdict on a link of the graph $2 in the experiment $1, and statement behind it.
SELECT cause, effect, reference, matcher, verdict, is_valid, reason, statements, documents,
    evidence.* EXCLUDE (experiment, run_id, cause, effect, reference, matcher)
FROM link_verdicts
LEFT JOIN verdict_evidence AS evidence USING (experiment, reference, matcher, cause, effect)
WHERE experiment = $1 AND graph_id = $2
ORDER BY cause, effect, reference, matcher, path, step, section, statement
