-- In a corpus that a classifier scored, a post has every ordered pair of its events, up to 99 events apart.
WITH scored AS (
    SELECT DISTINCT classifier_id, corpus FROM main.causal_links
),

expected AS (
    SELECT corpus, tweet_id, least(count(*) - 1, 99) * (2 * count(*) - least(count(*) - 1, 99) - 1) AS pairs
    FROM events
    GROUP BY ALL
),

found AS (
    SELECT classifier_id, corpus, tweet_id, count(*) AS pairs FROM causal_links GROUP BY ALL
)

SELECT classifier_id, corpus, tweet_id, expected.pairs AS expected_pairs, found.pairs AS found_pairs
FROM scored
JOIN expected USING (corpus)
LEFT JOIN found USING (classifier_id, corpus, tweet_id)
WHERE coalesce(found.pairs, 0) <> expected.pairs
