-- One row per set-up and pair that got its replies: whether they made no graph.
SELECT model, method, false AS counted FROM graph_metrics
UNION ALL
SELECT model, method, true FROM pair_failures WHERE NOT will_retry
