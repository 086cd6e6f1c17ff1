-- One row per set-up, data set, reference and matcher. A link counts as often as it is stated.
-- CASE, since DuckDB 1.0 has no if().
WITH counts AS (
    SELECT
        experiment,
        run_id,
        setup_id,
        dataset,
        method,
        model,
        mode,
        reference,
        matcher,
        sum(mentions)::BIGINT AS links,
        sum(CASE WHEN reason = 'unmatched' THEN 0 ELSE mentions END)::BIGINT AS matched,
        sum(CASE WHEN verdict = 'valid' THEN mentions ELSE 0 END)::BIGINT AS valid,
        sum(CASE WHEN verdict = 'invalid' THEN mentions ELSE 0 END)::BIGINT AS invalid
    FROM link_verdicts
    GROUP BY ALL
)

SELECT *, valid / nullif(valid + invalid, 0) AS accuracy
FROM counts
