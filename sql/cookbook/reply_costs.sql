-- How many tokens and seconds does each model take, and how often is it cut off?
-- One row per model.
SELECT
    experiment,
    model,
    count(*) AS calls,
    sum(prompt_tokens)::BIGINT AS prompt_tokens,
    sum(completion_tokens)::BIGINT AS completion_tokens,
    median(latency_seconds) AS median_seconds,
    avg((finish_reason = 'length')::INTEGER) AS cut_off_share
FROM llm_calls
GROUP BY ALL
ORDER BY experiment, model
