-- One row per set-up, data set, reference and matcher that has key events.
WITH graphs AS (
    SELECT experiment, run_id, setup_id, dataset, method, model, mode, reference, matcher, graph_id,
        count(*) AS key_events,
        count(captured_by) AS captured
    FROM key_events
    GROUP BY ALL
)

SELECT experiment, run_id, setup_id, dataset, method, model, mode, reference, matcher,
    count(*) AS graphs,
    sum(graphs.key_events)::BIGINT AS key_events,
    sum(graphs.captured)::BIGINT AS captured,
    avg(graphs.captured / graphs.key_events) AS capture_rate
FROM graphs
GROUP BY ALL
