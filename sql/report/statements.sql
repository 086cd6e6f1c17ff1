-- One row per distinct statement of a reference of the experiment $1 that some path of evidence rests on.
SELECT DISTINCT reference, cause, effect, polarity, correlation, statement, section, confidence
FROM reference_statements AS statements
WHERE experiment = $1 AND EXISTS (
    FROM evidence_paths AS paths
    WHERE paths.run_id = statements.run_id AND paths.reference = statements.reference
        AND reference_cause = statements.cause AND reference_effect = statements.effect
)
ORDER BY ALL
