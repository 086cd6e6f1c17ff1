-- One row per pair of the tweets that hold the pairs nearest the threshold: whole tweets, and each text once.
WITH links AS (
    SELECT causal_links.*, abs(probability - threshold) AS certainty
    FROM causal_links
    JOIN classifiers USING (experiment, classifier_id)
    WHERE experiment = $experiment AND classifier_id = $classifier_id AND corpus = $corpus
),

corpus_tweets AS (
    SELECT tweet_id, text, posted_at, labelled, labelled_by
    FROM tweets
    LEFT JOIN tweet_labels USING (experiment, corpus, tweet_id)
    WHERE experiment = $experiment AND corpus = $corpus
),

-- Of a text's copies, the labelled one, whose events a correction would change.
candidates AS (
    SELECT tweet_id, text, certainty, pairs
    FROM (SELECT tweet_id, min(certainty) AS certainty, count(*) AS pairs FROM links GROUP BY ALL)
    JOIN corpus_tweets USING (tweet_id)
    WHERE text NOT IN (SELECT text FROM corpus_tweets WHERE labelled_by = 'correction')
    QUALIFY row_number() OVER (PARTITION BY text ORDER BY NOT labelled, certainty, posted_at, tweet_id) = 1
),

chosen AS (
    SELECT * FROM candidates
    QUALIFY sum(pairs) OVER (ORDER BY certainty, tweet_id) - pairs < $pairs
),

spans AS (
    SELECT event_id, span_start, span_end FROM events WHERE experiment = $experiment AND corpus = $corpus
)

SELECT chosen.tweet_id, text, a.span_start, a.span_end, b.span_start, b.span_end, probability
FROM chosen
JOIN links USING (tweet_id)
JOIN spans AS a ON a.event_id = cause_event_id
JOIN spans AS b ON b.event_id = effect_event_id
-- The two directions of a pair stand together.
ORDER BY
    chosen.certainty,
    chosen.tweet_id,
    least(a.span_start, b.span_start),
    greatest(a.span_start, b.span_start),
    a.span_start
