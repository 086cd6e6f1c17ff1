-- One row per copy of a sampled post, with its text as its author wrote it.
SELECT
    sampled.$key::VARCHAR AS tweet_id,
    usable.id_number,
    -- Labels count characters in the text as it stands, and a platform's text is plain already.
    CASE WHEN labels IS NOT NULL OR platform IS NOT NULL THEN text ELSE kept_text(text, shared, has_escapes) END AS text,
    usable.posted_at,
    is_retweet OR regexp_matches(text, '^(b.)?RT @') AS is_retweet,
    whereabouts,
    labels,
    url,
    has_chosen_url OR has_permalink AS url_is_own,
    author,
    platform,
    file_index,
    source_file,
    copies
FROM usable
JOIN sampled USING ($key)
JOIN (VALUES $sources) AS sources (file_index, source_file, has_chosen_url, has_escapes) USING (file_index)
