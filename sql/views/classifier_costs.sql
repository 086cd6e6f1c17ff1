-- One row per LLM classifier, corpus and task. A call that several tweets share counts once.
WITH calls AS (
    SELECT experiment, run_id, classifier, corpus, task, call_id, count(*) AS tweets, count(problem) AS unusable
    FROM classifier_requests
    GROUP BY ALL
)

SELECT
    experiment,
    run_id,
    classifier,
    corpus,
    task,
    max(model_name) AS model_name,
    max(model_revision) AS model_revision,
    sum(tweets)::BIGINT AS tweets,
    sum(unusable)::BIGINT AS unusable,
    count(call_id) AS calls,
    sum(prompt_tokens)::BIGINT AS prompt_tokens,
    sum(completion_tokens)::BIGINT AS completion_tokens,
    avg(latency_seconds) AS seconds_per_call
FROM calls
LEFT JOIN llm_calls USING (experiment, run_id, call_id)
GROUP BY ALL
