-- Steps that no row of the reference states.
SELECT paths.reference, reference_cause, reference_effect
FROM evidence_paths AS paths
ANTI JOIN reference_statements AS statements
    ON statements.reference = paths.reference
    AND statements.cause = reference_cause AND statements.effect = reference_effect
