-- One row per key event of the graph $2 in the experiment $1, the captured ones first.
SELECT reference, reference_event, min(captured_by) AS captured_by
FROM key_events
WHERE experiment = $1 AND graph_id = $2
GROUP BY reference, reference_event
ORDER BY reference, min(captured_by) IS NULL, reference_event
