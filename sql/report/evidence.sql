-- One row per path of a reference that bears on a link of a shown pair of the experiment $1.
WITH links AS (
    SELECT reference, matcher, cause, effect
    FROM link_verdicts
    SEMI JOIN shown_pairs USING (dataset, pair_id)
    WHERE experiment = $1
)

SELECT reference, matcher, cause, effect, direction, cause_match, cause_is_opposite, effect_match, effect_is_opposite,
    sign_agrees, list([reference_cause, reference_effect] ORDER BY step) AS steps
FROM evidence_paths
SEMI JOIN links USING (reference, matcher, cause, effect)
WHERE experiment = $1
GROUP BY reference, matcher, cause, effect, path, direction, cause_match, cause_is_opposite, effect_match,
    effect_is_opposite, sign_agrees
ORDER BY reference, matcher, cause, effect, path
