-- What the LLM classifiers cost
-- One row per such classifier of the experiment $1, corpus and task.
SELECT classifier, corpus, task, tweets, unusable, calls, prompt_tokens AS "tokens in", completion_tokens AS "tokens out"
FROM classifier_costs
WHERE experiment = $1
ORDER BY ALL
