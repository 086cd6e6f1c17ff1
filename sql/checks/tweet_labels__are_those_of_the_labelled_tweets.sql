-- Tweets that are labelled and have no row in tweet_labels, or the other way round.
SELECT corpus, tweet_id
FROM (
    SELECT corpus, tweet_id FROM tweets WHERE labelled AND corpus IN (SELECT corpus FROM main.tweet_labels)
) AS marked
FULL JOIN tweet_labels USING (corpus, tweet_id)
WHERE marked.tweet_id IS NULL OR tweet_labels.tweet_id IS NULL
