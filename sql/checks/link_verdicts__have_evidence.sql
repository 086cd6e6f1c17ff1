-- Verdicts with no path through the reference behind them.
SELECT graph_id, cause, effect, reference, matcher
FROM link_verdicts
ANTI JOIN evidence_paths USING (reference, matcher, cause, effect)
WHERE verdict != 'not_verifiable'
