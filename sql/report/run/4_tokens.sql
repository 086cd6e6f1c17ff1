-- Token use
-- One row per model and method of the experiment $1.
SELECT
    model AS "Model",
    method AS "Method",
    calls AS "Calls",
    new_calls AS "New when published",
    prompt_tokens AS "Tokens in",
    completion_tokens AS "Tokens out"
FROM token_use
WHERE experiment = $1
ORDER BY model, method
