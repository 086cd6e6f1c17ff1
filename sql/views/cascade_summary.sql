-- One row per classifier, corpus, cause and effect: what is causing what, where and since when.
WITH weighed AS (
    SELECT
        *,
        sum(tweets) OVER (PARTITION BY run_id, classifier_id, corpus, cause, cause_name, effect, window_start)
            AS in_window,
        sum(tweets) OVER (PARTITION BY run_id, classifier_id, corpus, cause, cause_name, effect, place) AS in_place,
        row_number() OVER (
            PARTITION BY run_id, classifier_id, corpus, cause, cause_name, effect, place ORDER BY tweets DESC
        ) = 1 AND tweets > 0 AND place IS NOT NULL AS stands_for_place
    FROM cascades
)

SELECT
    experiment,
    run_id,
    classifier_id,
    classifier,
    corpus,
    cause,
    cause_name,
    effect,
    sum(tweets)::BIGINT AS tweets,
    sum(forecasts)::BIGINT AS forecasts,
    sum(implied)::BIGINT AS implied,
    sum(across)::BIGINT AS across,
    sum(postings)::BIGINT AS postings,
    max(sample_every) AS sample_every,
    sum(mean_probability * (tweets + forecasts)) / nullif(sum(tweets + forecasts), 0) AS mean_probability,
    min(first_seen) AS first_seen,
    min(first_forecast) AS first_forecast,
    max(window_start) FILTER (tweets > 0) AS last_window,
    first(window_start ORDER BY in_window DESC, window_start) FILTER (tweets > 0 AND window_start IS NOT NULL)
        AS peak_window,
    count(*) FILTER (stands_for_place) AS places,
    coalesce(list_slice(list(place ORDER BY in_place DESC, place) FILTER (stands_for_place), 1, 5), []) AS top_places,
    list_slice(flatten(list(examples ORDER BY tweets DESC, window_start, place, place_kind)), 1, 3) AS examples
FROM weighed
GROUP BY experiment, run_id, classifier_id, classifier, corpus, cause, cause_name, effect
