-- What the LLM classifiers cost
-- One row per such classifier of the experiment $1, corpus and task.
SELECT
    classifier AS "Classifier",
    model_name AS "Model",
    corpus AS "Corpus",
    task AS "Task",
    tweets AS "Posts",
    unusable AS "Unusable",
    calls AS "Calls",
    prompt_tokens AS "Tokens in",
    completion_tokens AS "Tokens out",
    round(seconds_per_call, 2) AS "Seconds a call"
FROM classifier_costs
WHERE experiment = $1
ORDER BY ALL
