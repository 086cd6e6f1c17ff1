-- Which steps does the reference have that the models leave out?
-- One row per pair, reference, matcher and key event that some graph lacks.
SELECT
    experiment, reference, matcher, cause, effect,
    reference_event AS step,
    count(*) - count(captured_by) AS missed_by,
    count(*) AS graphs
FROM key_events
JOIN pairs USING (experiment, dataset, pair_id)
GROUP BY ALL
HAVING missed_by > 0
ORDER BY missed_by DESC, experiment, reference, matcher, cause, effect, step
LIMIT 25
