-- One row per kept tweet: its platform, where its original is, and who wrote it.
WITH cleaned AS (
    SELECT
        *,
        -- The account is in the address of a post, but not in that of one that it shares.
        coalesce(linked_id(url), '') AS linked_id,
        linked_id <> '' AND platform IS NULL AND is_twitters(url, linked_id)
            AND (linked_id = tweet_id OR url_is_own OR (id_time(tweet_id) IS NULL AND agrees(id_time(linked_id), posted_at)))
            AS is_twitter_link,
        -- Bluesky's and Reddit's addresses hold only the last part of an id.
        CASE WHEN url IS NOT NULL THEN regexp_replace(tweet_id, '^(at://.*/|t[13]_)', '') END AS id_ending,
        CASE
            WHEN try_cast(author AS BIGINT)::VARCHAR = author THEN author
            WHEN starts_with(author, '{') THEN nullif(regexp_extract(author, '[''"]id[''"]: ?[''"]?(\w+)', 1), '')
            WHEN NOT is_rounded(trim(author)) AND author <> '[deleted]' THEN plain_id(filled(author))
        END AS stated_account,
        CASE WHEN is_twitter_link THEN nullif(regexp_extract(url, '/(\w+)/status(?:es)?/', 1), '') END AS linked_account,
        lower(ltrim(coalesce(stated_account, nullif(nullif(linked_account, 'i'), 'web')), '@')) AS account
    FROM copies
)

SELECT
    tweet_id,
    day_of(min(posted_at)) AS day,
    coalesce(
        min(platform), CASE WHEN bool_or(is_twitter_link OR agrees(id_time(tweet_id), posted_at)) THEN 'x' END
    ) AS platform,
    coalesce(
        min(CASE
            WHEN is_twitter_link THEN 'https://x.com/i/status/' || linked_id
            WHEN platform IS NULL AND is_twitters(url, tweet_id) THEN NULL
            WHEN regexp_full_match(url, '(?i)https?://[^\s\pC<>"]+') AND strlen(url) <= $max_url_bytes AND (
                url_is_own OR (strlen(id_ending) >= 6 AND contains(url, id_ending))
                OR ends_with(rtrim(url, '/'), '/' || id_ending)
                -- Mastodon gives a post another id on each server.
                OR (regexp_matches(url, '/@[^/]+/\d+$$') AND NOT agrees(id_time(tweet_id), posted_at))
            ) THEN url
        END),
        -- Only an id of Twitter's holds the time at which it was posted.
        min('https://x.com/i/status/' || id_number) FILTER (agrees(id_time(tweet_id), posted_at))
    ) AS url,
    -- A user's id outlasts a change of name.
    md5(coalesce(min(account) FILTER (regexp_full_match(account, '\d+')), min(nullif(account, '')))) AS author,
    min(source_file) AS source_file
FROM cleaned
GROUP BY tweet_id
