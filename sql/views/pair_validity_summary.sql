-- One row per data set, reference and matcher. validity_summary.sql explains the interval.
WITH counts AS (
    SELECT experiment, run_id, dataset, reference, matcher,
        count(*) AS pairs,
        count(*) FILTER (cause_matched AND NOT effect_matched) AS cause_only,
        count(*) FILTER (effect_matched AND NOT cause_matched) AS effect_only,
        count(*) FILTER (cause_matched AND effect_matched) AS matched,
        count(*) FILTER (is_valid) AS valid,
        count(*) FILTER (NOT is_valid) AS invalid,
        count(*) FILTER (is_valid AND key_events > 0) AS valid_with_key_events
    FROM pair_verdicts
    GROUP BY ALL
),

rates AS (
    SELECT *, valid / nullif(valid + invalid, 0) AS p, 3.8416 / nullif(valid + invalid, 0) AS k
    FROM counts
)

SELECT
    * EXCLUDE (p, k),
    p AS accuracy,
    round((p + k / 2 - sqrt(k * p * (1 - p) + k * k / 4)) / (1 + k), 6) AS accuracy_low,
    round((p + k / 2 + sqrt(k * p * (1 - p) + k * k / 4)) / (1 + k), 6) AS accuracy_high
FROM rates
