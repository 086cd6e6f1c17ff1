-- Which links does the reference contradict, and in what words?
-- One row per link, reference and matcher, with the statements on the paths that speak against it.
WITH contradicted AS (
    SELECT experiment, reference, matcher, cause, effect, verdict, list_sort(list(DISTINCT model)) AS models
    FROM link_verdicts
    WHERE NOT is_valid
    GROUP BY ALL
)

SELECT
    experiment, reference, matcher, cause, effect, verdict, models,
    list_sort(list_distinct(list(statement))) AS statements
FROM contradicted
LEFT JOIN (FROM verdict_evidence WHERE direction = 'backward' OR NOT sign_agrees)
    USING (experiment, reference, matcher, cause, effect)
GROUP BY experiment, reference, matcher, cause, effect, verdict, models
ORDER BY len(models) DESC, experiment, reference, matcher, cause, effect
LIMIT 25
