-- One row per cascade that the classifier $2 found in the corpus $3 of the experiment $1: the $4 most reported,
-- after a row with no cause or effect for all together. Each has its windows and its $5 most reported places.
WITH found AS (
    FROM cascades WHERE experiment = $1 AND classifier_id = $2 AND corpus = $3
),

totals AS (
    SELECT cause, effect, sum(tweets) AS reports, sum(forecasts) AS forecasts, sum(postings) AS postings,
        min(first_seen) AS first_seen,
        coalesce(sum(tweets) FILTER (latitude IS NOT NULL), 0) AS placed,
        coalesce(sum(tweets) FILTER (window_start IS NOT NULL), 0) AS timed,
        min_by(examples[1], (-tweets, window_start, place), 5) FILTER (len(examples) > 0) AS examples
    FROM found
    GROUP BY GROUPING SETS ((), (cause, effect))
    HAVING reports > 0
    ORDER BY reports DESC, cause NULLS FIRST, effect
    LIMIT $4 + 1
),

by_window AS (
    SELECT cause, effect, window_start, sum(tweets) AS reports, sum(forecasts) AS forecasts
    FROM found
    WHERE window_start IS NOT NULL
    GROUP BY window_start, GROUPING SETS ((), (cause, effect))
),

by_place AS (
    SELECT cause, effect, place, avg(latitude) AS latitude, avg(longitude) AS longitude, sum(tweets) AS reports
    FROM found
    WHERE latitude IS NOT NULL AND tweets > 0
    GROUP BY place, GROUPING SETS ((), (cause, effect))
    QUALIFY row_number() OVER (PARTITION BY cause, effect ORDER BY reports DESC, place) <= $5
)

SELECT
    totals.*,
    (
        SELECT coalesce(list(struct_pack(window_start, reports, forecasts) ORDER BY window_start), [])
        FROM by_window AS own
        WHERE own.cause IS NOT DISTINCT FROM totals.cause AND own.effect IS NOT DISTINCT FROM totals.effect
    ) AS windows,
    (
        SELECT coalesce(list(struct_pack(place, latitude, longitude, reports) ORDER BY reports DESC, place), [])
        FROM by_place AS own
        WHERE own.cause IS NOT DISTINCT FROM totals.cause AND own.effect IS NOT DISTINCT FROM totals.effect
    ) AS places
FROM totals
ORDER BY reports DESC, cause NULLS FIRST, effect
