-- One row per tweet in a file's JSON values, which may be tweets, the API's pages or GeoJSON.
WITH opened AS (
    SELECT row_number() OVER () AS ordinal, json, json_extract(json, $envelope_paths) AS held, json -> 'includes' AS includes
    FROM $objects
),

listed AS (
    SELECT
        ordinal,
        json,
        CASE WHEN json_type(json) = 'ARRAY' THEN json
            ELSE list_filter(held, lambda value: starts_with(value, '[') OR starts_with(value, '{'))[1]
        END AS content,
        json_transform(includes, '{
            "tweets": [{"id": "VARCHAR", "text": "VARCHAR", "note_tweet": {"text": "VARCHAR"}}],
            "places": [{"id": "VARCHAR", "full_name": "VARCHAR", "geo": {"bbox": "JSON"}}]
        }') AS includes,
        json_exists(json, 'text') OR json_exists(json, 'full_text') AS is_tweet
    FROM opened
),

unpacked AS (
    SELECT
        ordinal,
        includes,
        unnest(CASE
            WHEN content IS NULL OR is_tweet THEN [json]
            WHEN starts_with(content, '[') THEN json_extract(content, '$$[*]')
            ELSE [content]
        END) AS item
    FROM listed
),

linked AS (
    SELECT
        *,
        json_transform(item, '{
            "referenced_tweets": [{"type": "VARCHAR", "id": "VARCHAR"}], "geo": {"place_id": "VARCHAR"},
            "properties": "JSON", "geometry": "JSON", "tweet": "JSON"
        }') AS parts
    FROM unpacked
),

resolved AS (
    SELECT
        *,
        includes.tweets[list_position(
            list_transform(includes.tweets, lambda tweet: tweet.id),
            list_filter(parts.referenced_tweets, lambda tweet: tweet.type = 'retweeted')[1].id
        )] AS original,
        includes.places[list_position(list_transform(includes.places, lambda place: place.id), parts.geo.place_id)] AS place
    FROM linked
)

SELECT
    ordinal,
    item AS raw,
    CASE
        -- A feature's properties are the tweet; its geometry, and an id of its own, stand beside them.
        WHEN starts_with(parts.properties, '{') THEN json_merge_patch(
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
