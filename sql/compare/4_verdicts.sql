-- Verdicts that flipped
-- One row per flip, those to or from a failing verdict first.
SELECT
    pair_id,
    level,
    coalesce(cause || ' → ' || effect, pair) AS claim,
    reference,
    verdict_a AS "A",
    verdict_b AS "B"
FROM compared_verdicts
JOIN compared_graphs USING (run_id, setup_id, dataset, pair_id)
WHERE run_id = $1 AND setup_id = $2
ORDER BY
    NOT list_has_any(['invalid', 'reversed', 'wrong_sign'], [verdict_a, verdict_b]), dataset, pair_id, level, claim
