-- One row per tweet: whether it has no time.
SELECT corpus, posted_at IS NULL AS counted
FROM tweets
