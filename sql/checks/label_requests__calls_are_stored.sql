-- Calls that a tweet's labels rest on and that llm_calls lacks.
SELECT corpus, tweet_id, call_id
FROM label_requests
ANTI JOIN llm_calls USING (call_id)
WHERE call_id IS NOT NULL
