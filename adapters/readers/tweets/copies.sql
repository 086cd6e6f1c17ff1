-- One row per copy of a sampled post, with its position and an id that no other post has.
SELECT
    picked.* EXCLUDE (whereabouts, file_index) REPLACE (
        CASE
            WHEN clashes.tweet_id IS NULL THEN picked.tweet_id
            ELSE picked.tweet_id || '~' || left(md5(wording(text)), 8)
        END AS tweet_id
    ),
    positions.* EXCLUDE (number)
FROM picked
LEFT JOIN clashes ON picked.tweet_id = clashes.tweet_id
LEFT JOIN spellings USING (file_index, whereabouts)
LEFT JOIN positions USING (number)
