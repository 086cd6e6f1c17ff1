-- One row per type of event in the corpus, the most reported first.
SELECT event_type, event_group, tweets, authors, expected, denied, elsewhere, first_seen, last_seen, seen_after_gap,
    trend, trend_hours, trend_low, trend_high
FROM impact_summary
WHERE experiment = $experiment AND corpus = $corpus
ORDER BY tweets DESC, event_type
