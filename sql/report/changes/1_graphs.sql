-- Links gained and lost
-- One row per set-up whose graphs differ between the runs $1 and $2, over the pairs that both have.
SELECT
    name AS "Model",
    method AS "Method",
    mode AS "Mode",
    count(DISTINCT (dataset, pair_id)) FILTER (change <> 'kept') AS "Graphs changed",
    count(*) FILTER (change = 'gained') AS "Gained",
    count(*) FILTER (change = 'lost') AS "Lost",
    count(*) FILTER (change = 'kept') AS "Kept"
FROM compare_edges($1, $2)
JOIN named_setups USING (run_id, setup_id)
JOIN setups USING (run_id, setup_id)
GROUP BY name, method, mode
HAVING "Graphs changed" > 0
ORDER BY "Graphs changed" DESC, name, method, mode
