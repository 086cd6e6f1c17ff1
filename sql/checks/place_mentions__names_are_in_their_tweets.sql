-- Every mention belongs to a kept tweet, and its span there holds its name.
SELECT mentions.corpus, mentions.tweet_id, mentions.mention, mentions.span_start, mentions.span_end
FROM place_mentions AS mentions
LEFT JOIN tweets USING (corpus, tweet_id)
WHERE tweets.text[mentions.span_start + 1:mentions.span_end] IS DISTINCT FROM mentions.mention
