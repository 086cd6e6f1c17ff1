-- What had to be repaired in each model's replies?
-- One row per model, method and kind of repair.
SELECT experiment, model, method, action, reason, count(*) AS repairs, count(DISTINCT graph_id) AS graphs
FROM graph_repairs
GROUP BY ALL
ORDER BY experiment, model, method, repairs DESC, action, reason
