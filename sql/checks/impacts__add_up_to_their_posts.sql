-- The reports of each type are as many in impacts as there are posts behind them.
WITH counts AS (
    SELECT corpus, event_type, count(*) AS posts, 0 AS by_place
    FROM impact_posts
    WHERE status = 'reported' AND NOT elsewhere
    GROUP BY corpus, event_type
    UNION ALL
    SELECT corpus, event_type, 0, tweets FROM impacts
)

SELECT corpus, event_type, sum(posts) AS posts, sum(by_place) AS counted
FROM counts
GROUP BY corpus, event_type
HAVING sum(posts) <> sum(by_place)
