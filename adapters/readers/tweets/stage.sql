-- One row per input row of one file: its values, or the reason that it cannot be used.
-- `found` has a text column for each field, and `platform`, `cells` and `fault`.
-- It does only what sampling needs. Texts and positions are mended later, for the posts that are kept.
WITH found AS ($found),

spelled AS (
    SELECT
        *,
        try_cast(tweet_id AS BIGINT) AS stated_number,
        CASE
            WHEN stated_number >= 100000000000000000 AND strlen(tweet_id) IN (18, 19) AND NOT contains(tweet_id, '.')
                THEN true
            ELSE coalesce(stated_number::VARCHAR = tweet_id, false)
        END AS id_is_digits,
        CASE WHEN id_is_digits THEN tweet_id ELSE plain_id(tweet_id) END AS stated_id,
        CASE WHEN url IS NOT NULL AND platform IS NULL THEN linked_id(url) END AS linked,
        CASE WHEN clock IS NOT NULL THEN with_clock(posted_at, clock) ELSE posted_at END AS stated_time,
        coalesce(contains(stated_time, ' +0000 '), false) AS is_api_time,
        CASE WHEN contains(referenced_tweets, 'retweeted') THEN try(list_filter(
            json_transform(
                referenced_tweets, '[{"type": "VARCHAR", "text": "VARCHAR", "note_tweet": {"text": "VARCHAR"}}]'
            ),
            lambda tweet: tweet.type = 'retweeted'
        )[1]) END AS original,
        causal_relation IS NOT NULL OR (events IS NOT NULL AND tokens IS NOT NULL) AS labelled
    FROM found
),

parsed AS (
    SELECT
        *,
        exact_time(stated_time) AS exact,
        CASE WHEN exact IS NULL THEN month_first_time(stated_time) END AS month_first,
        CASE WHEN exact IS NULL THEN day_first_time(stated_time) END AS spelled_day_first,
        CASE
            WHEN exact IS NULL AND month_first IS NULL AND spelled_day_first IS NULL AND stated_time IS NOT NULL
                THEN time_in_words(stated_time)
            ELSE spelled_day_first
        END AS day_first,
        coalesce(exact, day_first, month_first) IS NULL AS lacks_time,
        CASE
            WHEN labelled THEN text
            ELSE coalesce(retweeted_text, original.note_tweet.text, original.text, text, title)
        END AS full_text,
        CASE WHEN labelled THEN checked_labels(text, tokens, events, causal_relation) END AS labels
    FROM spelled
),

identified AS (
    SELECT
        *,
        CASE
            WHEN id_is_digits AND linked IS NULL AND NOT $ids_are_rounded THEN tweet_id
            WHEN stated_id IS NULL OR is_rounded(stated_id) OR ($ids_are_rounded AND ends_in_zeros(stated_id)) THEN linked
            WHEN linked IS NULL OR NOT is_twitters(url, linked) THEN stated_id
            WHEN is_rounding_of(stated_id, linked) THEN linked
            -- A row's or a user's number gives way to the post's own address, but not to one that the post shares.
            WHEN lacks_time THEN CASE WHEN id_time(stated_id) IS NULL THEN linked ELSE stated_id END
            WHEN fits_any(id_time(stated_id), exact, day_first, month_first) THEN stated_id
            WHEN permalink IS NOT NULL OR fits_any(id_time(linked), exact, day_first, month_first) THEN linked
            ELSE stated_id
        END AS id,
        CASE WHEN exact IS NULL OR NOT is_api_time THEN id_time(id) END AS from_id,
        CASE
            WHEN exact IS NOT NULL THEN exact
            WHEN day_first IS NULL OR month_first IS NULL OR day_first = month_first
                THEN coalesce(day_first, month_first)
            WHEN $date_order = 'day' THEN day_first
            WHEN $date_order = 'month' THEN month_first
        END AS on_the_clock
    FROM parsed
),

timed AS (
    SELECT
        *,
        CASE
            WHEN is_api_time AND exact IS NOT NULL THEN exact
            WHEN lacks_time THEN CASE
                -- A post's own address names its platform. Any other link is one that the post shares.
                WHEN CASE WHEN contains(url, id) THEN is_twitters(url, id) ELSE from_id BETWEEN $earliest AND $latest END
                    THEN CASE WHEN stated_time IS NULL THEN from_id ELSE date_trunc('second', from_id) END
            END
            WHEN abs(epoch(from_id) - epoch(exact)) < 2 THEN exact
            -- The id restores what the spelling lost: the zone, the time of day and which number is the day.
            WHEN fits(from_id, exact) OR agrees(from_id, day_first) OR agrees(from_id, month_first)
                THEN date_trunc('second', from_id)
            WHEN coalesce(zone, $timezone) IS NOT NULL AND NOT names_zone(stated_time)
                THEN coalesce(in_utc(on_the_clock, zone), in_utc(on_the_clock, $timezone), on_the_clock)
            ELSE on_the_clock
        END AS moment
    FROM identified
),

judged AS (
    SELECT
        *,
        CASE
            WHEN fault IS NOT NULL THEN fault
            WHEN id IS NULL AND stated_id IS NOT NULL THEN 'the id ' || stated_id || ' was rounded, as spreadsheets and'
                || ' floats do: export the file again with ids as text, or set columns = { tweet_id = "" }'
            WHEN id IS NULL AND full_text IS NULL THEN 'not a post: it has no id and no text'
            WHEN strlen(id) > $max_id_bytes THEN 'the id is longer than $max_id_bytes bytes'
            WHEN full_text IS NULL OR (full_text < '!' AND NOT regexp_matches(full_text, '\S')) THEN 'the text is empty'
            WHEN strlen(full_text) > $max_text_bytes THEN 'the text is longer than $max_text_bytes bytes'
            WHEN moment IS NULL AND day_first IS NOT NULL THEN 'the time "' || stated_time
                || '" may give the day or the month first: set date_order = "day" or "month"'
            WHEN moment IS NULL AND stated_time IS NOT NULL
                THEN 'the time "' || left(stated_time, 40) || '" cannot be read: write it as 2017-08-27 14:05'
            WHEN labelled THEN labels ->> 'fault'
        END AS reason
    FROM timed
)

SELECT
    CASE
        WHEN id_is_digits AND linked IS NULL AND NOT $ids_are_rounded THEN stated_number
        WHEN try_cast(id AS BIGINT)::VARCHAR = id THEN id::BIGINT
    END AS id_number,
    CASE
        WHEN id_number IS NOT NULL THEN NULL
        WHEN id IS NOT NULL THEN id
        -- Without a time to the second, only a row's other cells tell two callers with the same words apart.
        ELSE 'row:' || left(md5(concat_ws(
            '|', full_text, moment, author, CASE WHEN coalesce(second(moment), 0) = 0 THEN cells END
        )), 16)
    END AS other_id,
    -- 1 for a number as long as Twitter's, and 2 if it also ends as a rounded one does.
    CASE
        WHEN id_number >= 100000000000000000 AND id_number % 100 = 0 THEN 2::TINYINT
        WHEN id_number >= 100000000000000 THEN 1::TINYINT
    END AS id_shape,
    full_text AS text,
    CASE WHEN shared IS NOT NULL AND retweeted_text IS NULL AND regexp_matches(text, '^(b.)?RT @') THEN shared END AS shared,
    moment AS posted_at,
    lacks_time,
    CASE WHEN coalesce(latitude, longitude, lon_lat, lat_lon, point, box, r_box, place) IS NOT NULL
        THEN concat_ws(chr(31), or_blank(latitude), or_blank(longitude), or_blank(lon_lat), or_blank(lat_lon),
            or_blank(point), or_blank(box), or_blank(r_box), or_blank(place), or_blank(radius))
    END AS whereabouts,
    retweeted_text IS NOT NULL OR retweeted_id IS NOT NULL OR original IS NOT NULL
        OR coalesce(try_cast(is_retweet AS BOOLEAN), false) AS is_retweet,
    labels,
    url,
    permalink IS NOT NULL AS has_permalink,
    author,
    platform,
    CASE
        WHEN day_first IS NOT NULL AND month_first IS NOT NULL THEN CASE WHEN moment IS NULL THEN 'either' END
        WHEN month_first IS NOT NULL THEN 'month'
        WHEN day_first IS NOT NULL AND regexp_matches(stated_time, '^\d\d?[/-]\d') THEN 'day'
    END AS date_order,
    reason
FROM judged
