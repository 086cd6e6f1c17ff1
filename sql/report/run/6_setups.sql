-- Set-ups
-- One row per set-up of the experiment $1.
SELECT
    name AS "Model",
    method AS "Method",
    mode AS "Mode",
    source AS "Replies",
    CASE WHEN setups.crowd IS NULL THEN model_name ELSE array_to_string(members, ', ') END AS "Made of",
    CASE WHEN setups.crowd IS NULL THEN left(model_revision, 12) END AS "Revision"
FROM setups
JOIN named_setups USING (run_id, setup_id)
WHERE experiment = $1
ORDER BY method_order, mode, size, name
