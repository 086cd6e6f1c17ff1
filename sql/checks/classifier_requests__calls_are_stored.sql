-- Calls that an LLM classifier's answers rest on and that llm_calls lacks.
SELECT classifier, corpus, tweet_id, call_id
FROM classifier_requests
ANTI JOIN llm_calls USING (call_id)
WHERE call_id IS NOT NULL
