-- One row per input row of one file: its values, or the reason that it cannot be used.
-- `found` has a text column for each field, and `ordinal`, `raw` and `fault`.
WITH found AS ($found),

spelled AS (
    SELECT
        *,
        try_cast(tweet_id AS BIGINT) AS stated_number,
        stated_number::VARCHAR = tweet_id AS id_is_digits,
        CASE WHEN NOT id_is_digits OR stated_number IS NULL OR $ids_are_rounded THEN plain_id(tweet_id) END AS stated_id,
        CASE
            WHEN clock IS NOT NULL AND NOT contains(posted_at, ':') AND contains(clock, ':')
                THEN posted_at || ' ' || clock
            ELSE posted_at
        END AS stated_time,
        CASE WHEN contains(referenced_tweets, 'retweeted') THEN try(list_filter(
            json_transform(
                referenced_tweets, '[{"type": "VARCHAR", "text": "VARCHAR", "note_tweet": {"text": "VARCHAR"}}]'
            ),
            lambda tweet: tweet.type = 'retweeted'
        )[1]) END AS original,
        CASE
            WHEN latitude IS NOT NULL OR longitude IS NOT NULL THEN [degrees(longitude), degrees(latitude)]
            WHEN lon_lat IS NOT NULL OR lat_lon IS NOT NULL THEN coalesce(
                point(lon_lat),
                list_reverse(point(lat_lon)),
                CASE WHEN has_gap(lon_lat) OR has_gap(lat_lon) THEN [NULL, NULL]::DOUBLE[] END
            )
        END AS gps,
        -- Round brackets mark the labelled schema's (latitude, longitude); the API and GeoJSON have it the other way.
        CASE
            WHEN box IS NULL THEN NULL
            WHEN has_gap(box) THEN [NULL, NULL]::DOUBLE[]
            WHEN starts_with(box, '(') THEN list_reverse(numbers(box))
            ELSE numbers(without_heights(box))
        END AS corners,
        causal_relation IS NOT NULL OR (events IS NOT NULL AND tokens IS NOT NULL) AS labelled
    FROM found
),

parsed AS (
    SELECT
        *,
        CASE
            WHEN id_is_digits AND NOT $ids_are_rounded THEN tweet_id
            WHEN stated_id IS NULL OR is_rounded(stated_id) OR ($ids_are_rounded AND ends_in_zeros(stated_id))
                THEN nullif(regexp_extract(url, '/status(?:es)?/(\d+)', 1), '')
            ELSE stated_id
        END AS id,
        exact_time(stated_time) AS exact,
        CASE
            WHEN labelled THEN text
            ELSE coalesce(retweeted_text, original.note_tweet.text, original.text, text)
        END AS full_text,
        -- Exports write 0, 0 where there is no position.
        CASE
            WHEN len(gps) = 2 AND (gps[1] IS DISTINCT FROM 0 OR gps[2] IS DISTINCT FROM 0) THEN 'gps'
            WHEN len(corners) >= 2 AND len(corners) % 2 = 0 THEN 'box'
        END AS position_source,
        CASE WHEN labelled THEN checked_labels(text, tokens, events, causal_relation) END AS labels
    FROM spelled
),

read_both_ways AS (
    SELECT
        *,
        CASE WHEN exact IS NULL THEN id_time(id) END AS from_id,
        CASE WHEN exact IS NULL THEN day_first_time(stated_time) END AS day_first,
        CASE WHEN exact IS NULL THEN month_first_time(stated_time) END AS month_first,
        coalesce(exact, day_first, month_first) IS NULL AS lacks_time,
        CASE position_source WHEN 'gps' THEN gps[2] WHEN 'box' THEN middle(corners[2:-1:2]) END AS north,
        CASE position_source WHEN 'gps' THEN gps[1] WHEN 'box' THEN middle_longitude(corners[1:-1:2]) END AS east
    FROM parsed
),

timed AS (
    SELECT
        *,
        CASE
            WHEN exact IS NOT NULL THEN exact
            WHEN lacks_time THEN CASE
                -- A post's own address names its platform. Any other link is one that the post shares.
                WHEN CASE WHEN contains(url, id) THEN is_twitters(url, id) ELSE from_id BETWEEN $earliest AND $latest END
                    THEN CASE WHEN stated_time IS NULL THEN from_id ELSE date_trunc('second', from_id) END
            END
            -- The id restores what a spreadsheet's spelling lost: the zone, the seconds and which number is the day.
            WHEN agrees(from_id, day_first) OR agrees(from_id, month_first) THEN date_trunc('second', from_id)
            WHEN day_first IS NULL OR month_first IS NULL OR day_first = month_first
                THEN coalesce(day_first, month_first)
            WHEN $date_order = 'day' THEN day_first
            WHEN $date_order = 'month' THEN month_first
        END AS moment
    FROM read_both_ways
),

judged AS (
    SELECT
        *,
        CASE
            WHEN fault IS NOT NULL THEN fault
            WHEN id IS NULL THEN CASE
                WHEN stated_id IS NOT NULL THEN 'the id ' || stated_id
                    || ' was rounded, as spreadsheets and floats do: export the file again with ids as text'
                WHEN full_text IS NULL THEN 'not a tweet: it has no id and no text'
                ELSE 'the id is empty'
            END
            WHEN strlen(id) > $max_id_bytes THEN 'the id is longer than $max_id_bytes bytes'
            WHEN full_text IS NULL OR (full_text < '!' AND NOT regexp_matches(full_text, '\S')) THEN 'the text is empty'
            WHEN strlen(full_text) > $max_text_bytes THEN 'the text is longer than $max_text_bytes bytes'
            WHEN moment IS NULL AND stated_time IS NULL THEN CASE
                WHEN from_id IS NULL THEN 'there is no time, and the id holds none'
                ELSE 'there is no time, and the id does not seem to be Twitter''s: add a time or the tweet''s URL'
            END
            WHEN moment IS NULL AND day_first IS NOT NULL
                THEN 'the time "' || stated_time
                || '" may give the day or the month first: write it as 2017-08-27 14:05'
            WHEN moment IS NULL
                THEN 'the time "' || left(stated_time, 40) || '" cannot be read: write it as 2017-08-27 14:05'
            WHEN position_source IS NOT NULL AND (north IS NULL OR east IS NULL)
                THEN 'the position needs both a latitude and a longitude, in decimal degrees'
            WHEN abs(north) > 90 OR abs(east) > 180
                THEN format('latitude {}, longitude {} is not on Earth: check that they are not swapped', north, east)
            WHEN labelled THEN labels ->> 'fault'
        END AS reason
    FROM timed
)

SELECT
    ordinal::BIGINT AS ordinal,
    id AS tweet_id,
    CASE
        WHEN id_is_digits AND NOT $ids_are_rounded THEN stated_number
        WHEN try_cast(id AS BIGINT)::VARCHAR = id THEN id::BIGINT
    END AS id_number,
    full_text AS text,
    moment AS posted_at,
    lacks_time,
    north AS latitude,
    east AS longitude,
    position_source,
    CASE
        WHEN starts_with(place, '{') THEN nullif(regexp_extract(place, 'full_name'': .(.*?)[''"][,}]', 1), '')
        ELSE place
    END AS place,
    retweeted_text IS NOT NULL OR retweeted_id IS NOT NULL OR original IS NOT NULL
        OR coalesce(starts_with(text, 'RT @') OR try_cast(is_retweet AS BOOLEAN), false) AS is_retweet,
    labels,
    url,
    permalink IS NOT NULL AS has_permalink,
    author,
    CASE
        WHEN day_first IS NOT NULL AND month_first IS NOT NULL THEN CASE WHEN moment IS NULL THEN 'either' END
        WHEN month_first IS NOT NULL THEN 'month'
        WHEN day_first IS NOT NULL AND regexp_matches(stated_time, '^\d\d?[/-]\d') THEN 'day'
    END AS date_order,
    reason,
    CASE WHEN reason IS NOT NULL THEN left(raw::VARCHAR, $max_raw_characters) END AS raw
FROM judged
