-- One row per window of the corpus $2 of the experiment $1 that has posts. Version 0.1.0 kept none, so days stand in.
WITH windows AS (
    SELECT window_start, window_hours, tweets
    FROM collection_windows
    WHERE experiment = $1 AND corpus = $2 AND window_start IS NOT NULL
)

SELECT epoch(window_start)::BIGINT AS second, window_hours, tweets
FROM (
    FROM windows
    UNION ALL
    SELECT date_trunc('day', posted_at)::TIMESTAMP, 24, count(*)
    FROM tweets
    WHERE experiment = $1 AND corpus = $2 AND posted_at IS NOT NULL AND NOT EXISTS (FROM windows)
    GROUP BY 1
)
ORDER BY second
