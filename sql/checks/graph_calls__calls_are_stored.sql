-- Calls that a graph rests on and that llm_calls lacks.
SELECT graph_id, call_id
FROM graph_calls
ANTI JOIN llm_calls USING (call_id)
