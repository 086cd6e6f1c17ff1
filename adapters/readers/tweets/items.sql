-- One row per tweet in a file's JSON values, which may be tweets, the API's pages or GeoJSON features.
WITH opened AS (
    -- Every JSON function parses its argument anew, so one call takes all the parts of a page.
    SELECT
        row_number() OVER () AS ordinal,
        json,
        json_extract(json, ['$$.id', '$$.text', '$$.includes.tweets', '$$.includes.places', $envelope_keys]) AS held
    FROM $objects
),

listed AS (
    SELECT
        ordinal,
        json,
        CASE
            WHEN starts_with(json, '[') THEN json
            WHEN coalesce(held[1], held[2]) IS NULL
                THEN list_filter(held[5:], lambda value: starts_with(value, '[') OR starts_with(value, '{'))[1]
        END AS content,
        json_transform(held[3], '[{"id": "VARCHAR", "text": "VARCHAR", "note_tweet": {"text": "VARCHAR"}}]') AS tweets,
        json_transform(held[4], '[{"id": "VARCHAR", "full_name": "VARCHAR", "geo": {"bbox": "JSON"}}]') AS places
    FROM opened
),

unpacked AS (
    SELECT
        ordinal,
        tweets,
        places,
        unnest(CASE
            WHEN starts_with(content, '[') THEN json_extract(content, '$$[*]')
            ELSE [coalesce(content, json)]
        END) AS item
    FROM listed
),

linked AS (
    SELECT
        *,
        json_transform(item, '{
            "referenced_tweets": [{"type": "VARCHAR", "id": "VARCHAR"}], "geo": {"place_id": "VARCHAR"},
            "type": "VARCHAR", "properties": "JSON", "geometry": "JSON", "tweet": "JSON"
        }') AS parts
    FROM unpacked
),

resolved AS (
    SELECT
        *,
        tweets[list_position(
            list_transform(tweets, lambda tweet: tweet.id),
            list_filter(parts.referenced_tweets, lambda tweet: tweet.type = 'retweeted')[1].id
        )] AS original,
        places[list_position(list_transform(places, lambda place: place.id), parts.geo.place_id)] AS place
    FROM linked
)

SELECT
    ordinal,
    item AS raw,
    CASE
        -- A feature's properties are the tweet; its geometry, and an id of its own, stand beside them.
        WHEN parts.type = 'Feature' AND starts_with(parts.properties, '{') THEN json_merge_patch(
            json_object('id', item -> 'id'), parts.properties, json_object('geometry', parts.geometry)
        )
        WHEN starts_with(parts.tweet, '{') THEN parts.tweet
        WHEN original IS NOT NULL OR place IS NOT NULL THEN json_merge_patch(item, json_object(
            'retweeted_status', json_object('full_text', coalesce(original.note_tweet.text, original.text)),
            'geo', json_object('full_name', place.full_name, 'geo', place.geo)
        ))
        ELSE item
    END AS item
FROM resolved
