-- Every event belongs to a kept tweet, and its span there holds its trigger.
SELECT events.corpus, events.event_id, events.trigger, events.span_start, events.span_end
FROM events
LEFT JOIN tweets USING (corpus, tweet_id)
WHERE tweets.text[events.span_start + 1:events.span_end] IS DISTINCT FROM events.trigger
