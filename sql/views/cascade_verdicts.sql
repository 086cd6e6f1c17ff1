-- One row per cascade and reference. Only direct links decide: in a dense reference, paths join nearly any two types.
WITH covered AS (
    SELECT run_id, reference, list(DISTINCT cause) || list(DISTINCT effect) AS types
    FROM known_cascades
    GROUP BY run_id, reference
),

named AS (
    SELECT run_id, substr(source, length('reference.') + 1) AS reference
    FROM source_rows
    WHERE starts_with(source, 'reference.')
)

SELECT found.experiment, run_id, classifier_id, classifier, corpus, cause, cause_name, effect, tweets, reference,
    CASE
        WHEN statements IS NOT NULL THEN 'known'
        WHEN list_contains(types, cause) AND list_contains(types, effect) THEN 'unknown'
        ELSE 'not_covered'
    END AS verdict,
    coalesce(statements, 0) AS statements, coalesce(documents, 0) AS documents,
    reference_cause, reference_effect, statement, section
FROM cascade_summary AS found
JOIN named USING (run_id)
LEFT JOIN covered USING (run_id, reference)
LEFT JOIN known_cascades USING (run_id, reference, cause, effect)
