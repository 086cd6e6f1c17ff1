-- A position has a latitude, a longitude and a source, or none of them.
SELECT corpus, tweet_id, latitude, longitude, position_source
FROM tweets
WHERE (latitude IS NULL) <> (longitude IS NULL) OR (latitude IS NULL) <> (position_source IS NULL)
