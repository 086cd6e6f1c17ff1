-- One row per set-up, data set, reference and matcher.
-- CASE, since DuckDB 1.0 has no if().
WITH wordings AS (
    SELECT experiment, run_id, setup_id, dataset, method, model, mode, reference, matcher, is_valid,
        reason IS DISTINCT FROM 'unmatched' AS is_matched,
        lower(cause) AS lower_cause,
        lower(effect) AS lower_effect,
        sum(mentions) AS mentions
    FROM link_verdicts
    GROUP BY ALL
),

counts AS (
    SELECT experiment, run_id, setup_id, dataset, method, model, mode, reference, matcher,
        sum(mentions)::BIGINT AS links,
        sum(CASE WHEN is_matched THEN mentions ELSE 0 END)::BIGINT AS matched,
        sum(CASE WHEN is_valid THEN mentions ELSE 0 END)::BIGINT AS valid,
        sum(CASE WHEN NOT is_valid THEN mentions ELSE 0 END)::BIGINT AS invalid,
        sum(mentions * mentions) FILTER (is_valid IS NOT NULL) AS squared_mentions,
        count(*) AS distinct_links,
        count(*) FILTER (is_matched) AS distinct_matched,
        count(*) FILTER (is_valid) AS distinct_valid,
        count(*) FILTER (NOT is_valid) AS distinct_invalid
    FROM wordings
    GROUP BY ALL
),

chances AS (
    SELECT run_id, setup_id, dataset, reference, matcher,
        sum(valid) / nullif(sum(valid + invalid), 0) AS chance_accuracy,
        sum(valid) / sum(links) AS chance_support,
        sum(distinct_valid) / nullif(sum(distinct_valid + distinct_invalid), 0) AS distinct_chance_accuracy
    FROM chance_verdicts
    GROUP BY ALL
),

-- Wilson's interval is (p + k/2 ± sqrt(k p (1 - p) + k²/4)) / (1 + k), where k = 1.96² / n.
-- Repeats of a link share its verdict, so their n is Kish's effective size, (Σ mentions)² / Σ mentions².
rates AS (
    SELECT
        *,
        valid / nullif(valid + invalid, 0) AS p,
        3.8416 * squared_mentions / pow(nullif(valid + invalid, 0), 2) AS k,
        distinct_valid / nullif(distinct_valid + distinct_invalid, 0) AS dp,
        3.8416 / nullif(distinct_valid + distinct_invalid, 0) AS dk
    FROM counts
)

SELECT experiment, run_id, setup_id, dataset, method, model, mode, reference, matcher, links, matched, valid, invalid,
    p AS accuracy,
    round((p + k / 2 - sqrt(k * p * (1 - p) + k * k / 4)) / (1 + k), 6) AS accuracy_low,
    round((p + k / 2 + sqrt(k * p * (1 - p) + k * k / 4)) / (1 + k), 6) AS accuracy_high,
    chance_accuracy, valid / links AS support, chance_support,
    distinct_links, distinct_matched, distinct_valid, distinct_invalid,
    dp AS distinct_accuracy,
    round((dp + dk / 2 - sqrt(dk * dp * (1 - dp) + dk * dk / 4)) / (1 + dk), 6) AS distinct_accuracy_low,
    round((dp + dk / 2 + sqrt(dk * dp * (1 - dp) + dk * dk / 4)) / (1 + dk), 6) AS distinct_accuracy_high,
    distinct_chance_accuracy
FROM rates
LEFT JOIN chances USING (run_id, setup_id, dataset, reference, matcher)
