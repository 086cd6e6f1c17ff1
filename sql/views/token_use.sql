-- One row per model and method. A call that several set-ups share counts once.
WITH calls_by_method AS (
    SELECT experiment, run_id, method, call_id
    FROM graph_calls
    JOIN setups USING (experiment, run_id, setup_id)
    UNION
    SELECT experiment, run_id, 'labelling', call_id FROM label_requests
    UNION
    SELECT experiment, run_id, 'bridge', call_id FROM cascade_pairs
    UNION
    SELECT experiment, run_id, 'classifying', call_id FROM classifier_requests
)

SELECT
    experiment,
    run_id,
    model,
    method,
    count(*) AS calls,
    count(*) FILTER (made_in_run_id = run_id) AS new_calls,
    sum(prompt_tokens)::BIGINT AS prompt_tokens,
    sum(completion_tokens)::BIGINT AS completion_tokens
FROM calls_by_method
JOIN llm_calls USING (experiment, run_id, call_id)
GROUP BY ALL
