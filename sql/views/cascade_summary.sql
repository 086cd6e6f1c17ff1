-- One row per classifier, corpus, cause and effect: what is causing what, where and since when.
WITH totals AS (
    SELECT
        experiment,
        run_id,
        classifier_id,
        classifier,
        corpus,
        cause,
        effect,
        sum(tweets)::BIGINT AS tweets,
        sum(forecasts)::BIGINT AS forecasts,
        sum(postings)::BIGINT AS postings,
        max(sample_every) AS sample_every,
        sum(mean_probability * (tweets + forecasts)) / sum(tweets + forecasts) AS mean_probability,
        min(first_seen) AS first_seen,
        min(first_forecast) AS first_forecast,
        max(window_start) FILTER (tweets > 0) AS last_window,
        list_slice(flatten(list(examples ORDER BY tweets DESC, window_start, place)), 1, 3) AS examples
    FROM cascades
    GROUP BY experiment, run_id, classifier_id, classifier, corpus, cause, effect
),

by_window AS (
    SELECT run_id, classifier_id, corpus, cause, effect, window_start, sum(tweets) AS reports
    FROM cascades
    WHERE tweets > 0 AND window_start IS NOT NULL
    GROUP BY ALL
),

peaks AS (
    SELECT
        run_id,
        classifier_id,
        corpus,
        cause,
        effect,
        first(window_start ORDER BY reports DESC, window_start) AS peak_window
    FROM by_window
    GROUP BY run_id, classifier_id, corpus, cause, effect
),

by_place AS (
    SELECT run_id, classifier_id, corpus, cause, effect, place, sum(tweets) AS reports
    FROM cascades
    WHERE tweets > 0 AND place IS NOT NULL
    GROUP BY ALL
),

spread AS (
    SELECT
        run_id,
        classifier_id,
        corpus,
        cause,
        effect,
        count(*) AS place_count,
        list_slice(list(place ORDER BY reports DESC, place), 1, 5) AS place_names
    FROM by_place
    GROUP BY run_id, classifier_id, corpus, cause, effect
)

SELECT
    totals.* EXCLUDE (examples),
    peak_window,
    coalesce(place_count, 0) AS places,
    coalesce(place_names, []) AS top_places,
    examples
FROM totals
LEFT JOIN peaks USING (run_id, classifier_id, corpus, cause, effect)
LEFT JOIN spread USING (run_id, classifier_id, corpus, cause, effect)
