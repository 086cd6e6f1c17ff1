-- One row per set-up of the experiment $1, with the number by which the explorer knows it. Crowds come last.
CREATE TEMP TABLE shown_setups AS
SELECT row_number() OVER (ORDER BY size > 1, method_order, mode, size, name) - 1 AS setup, setup_id, name, method, mode
FROM setups
JOIN named_setups USING (run_id, setup_id)
WHERE experiment = $1
