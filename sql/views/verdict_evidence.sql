-- One row per step of an evidence path and row of the reference that states it.
SELECT paths.*, polarity, correlation, statement, section, confidence, document, probability
FROM evidence_paths AS paths
JOIN reference_statements AS statements
    ON statements.run_id = paths.run_id AND statements.reference = paths.reference
    AND statements.cause = paths.reference_cause AND statements.effect = paths.reference_effect
