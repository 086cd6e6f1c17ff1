-- One row per pair of the tweets that hold the pairs nearest the threshold, each text once. Hopeless pairs have none.
WITH links AS (
    SELECT causal_links.*, abs(probability - threshold) AS certainty
    FROM causal_links
    JOIN classifiers USING (experiment, classifier_id)
    WHERE experiment = $experiment AND classifier_id = $classifier_id AND corpus = $corpus
        AND (probability >= threshold * $hopeless_below OR labelled_causal)
),

corpus_tweets AS (
    SELECT tweet_id, text, posted_at, labelled, labelled_by
    FROM tweets
    LEFT JOIN tweet_labels USING (experiment, corpus, tweet_id)
    WHERE experiment = $experiment AND corpus = $corpus
),

repeats AS (
    SELECT tweet_id FROM event_types
    WHERE experiment = $experiment AND classifier_id = $classifier_id AND corpus = $corpus
        AND counted_tweet_id != tweet_id
),

-- Of a text's copies, the labelled one, whose events a correction would change, or else the one that is counted.
candidates AS (
    SELECT tweet_id, text, certainty, pairs
    FROM (SELECT tweet_id, min(certainty) AS certainty, count(*) AS pairs FROM links GROUP BY ALL)
    JOIN corpus_tweets USING (tweet_id)
    WHERE text NOT IN (SELECT text FROM corpus_tweets WHERE labelled_by = 'correction')
        AND (labelled OR tweet_id NOT IN (FROM repeats))
    QUALIFY row_number() OVER (PARTITION BY text ORDER BY NOT labelled, certainty, posted_at, tweet_id) = 1
),

chosen AS (
    SELECT * FROM candidates
    QUALIFY sum(pairs) OVER (ORDER BY certainty, tweet_id) - pairs < $pairs
)

SELECT tweet_id, cause_event_id, effect_event_id, probability
FROM chosen
JOIN links USING (tweet_id)
ORDER BY chosen.certainty, tweet_id, links.certainty, cause_event_id, effect_event_id
