-- One row per tweet with a position: whether that is 0, 0, which some exports write for none.
SELECT corpus, latitude = 0 AND longitude = 0 AS counted
FROM tweets
WHERE latitude IS NOT NULL AND longitude IS NOT NULL
