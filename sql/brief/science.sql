-- One row per cascade of the corpus that some reference covers and none knows, and then one per link that some
-- reference knows, with no count of posts.
SELECT cause, cause_name, effect, max(tweets) AS tweets, NULL::BIGINT AS statements, list(reference ORDER BY reference) AS sources
FROM cascade_verdicts
WHERE experiment = $experiment AND corpus = $corpus AND classifier_id = $classifier_id
GROUP BY cause, cause_name, effect
HAVING bool_or(verdict = 'unknown') AND NOT bool_or(verdict = 'known')

UNION ALL

SELECT cause, NULL, effect, NULL, sum(statements)::BIGINT, list(reference ORDER BY reference)
FROM known_cascades
WHERE experiment = $experiment
GROUP BY cause, effect

ORDER BY tweets DESC, statements DESC, cause, cause_name, effect
