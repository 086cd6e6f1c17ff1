"""Where each part of a tweet is found. A dotted name is a path in JSON, or a flattened column."""

from ..columns import Fields

_PERMALINKS = ("tweet_url", "status_url", "post_url", "permalink")
# Each holds the author's name, or an object about the author.
ACCOUNT_KEYS = ("user", "author", "account")

_SETTABLE = {
    "tweet_id": ("id_str", "tweet_id", "status_id", "post_id", "id"),
    "text": (
        *("extended_tweet.full_text", "note_tweet.text", "full_text", "tweet_text", "text"),
        *("rawContent", "content", "tweet", "message", "body"),
    ),
    "posted_at": (
        *("posted_at", "created_at", "tweet_created_at", "date_str", "date_numeric", "timestamp_ms"),
        *("unix_timestamp", "timestamp", "datetime", "date", "time"),
    ),
    "url": (*_PERMALINKS, "url", "link"),
    "author": (
        *("user.id_str", "user_id_str", "user.id", "author_id", "author.id", "author.did", "account.id"),
        *("from_user_id", "user.screen_name", "screen_name", "user.username", "author.username", "author.handle"),
        *("username", "handle", "from_user", *ACCOUNT_KEYS),
    ),
    "latitude": ("latitude", "lat", "coordinates.latitude"),
    "longitude": ("longitude", "lon", "lng", "long", "coordinates.longitude"),
    "place": ("geolocation", "place.full_name", "place.fullName", "geo.full_name", "place_name", "place"),
    "is_retweet": ("is_retweet", "retweet"),
}
_FIXED = {
    "clock": ("time",),
    "permalink": _PERMALINKS,
    "retweeted_text": (
        *("retweeted_status.extended_tweet.full_text", "retweeted_status.full_text", "retweeted_status.text"),
        "retweetedTweet.rawContent",
    ),
    "retweeted_id": ("retweet_id", "referenced_tweets.retweeted.id"),
    "referenced_tweets": ("referenced_tweets",),
    "lon_lat": ("coordinates.coordinates", "geo.coordinates.coordinates", "coordinates", "geometry"),
    "lat_lon": ("geo.coordinates", "geo"),
    "box": ("bounding_box", "place.bounding_box.coordinates", "geo.geo.bbox", "geometry.coordinates"),
    "events": ("events",),
    "causal_relation": ("causal_relation",),
    "tokens": ("tokens",),
}

TWEET_FIELDS = Fields(_SETTABLE | _FIXED, required=(("text",), ("tweet_id", "url")), fixed=tuple(_FIXED))

# JSON keys that may first turn up anywhere in a file, since most tweets lack them.
API_KEYS = {
    *("id_str", "id", "text", "full_text", "extended_tweet", "note_tweet", "created_at"),
    *("retweeted_status", "referenced_tweets", "coordinates", "geo", "place"),
}
POSITION_KEYS = {"latitude", "longitude", "lat", "lon", "lng", "geometry", "geolocation", "bounding_box"}
# Keys under which the API, GeoJSON and archives hold a list of tweets, or one.
ENVELOPE_KEYS = ("data", "statuses", "features", "results", "tweets")
# Keys of the lines that streams and searches send between tweets.
NOTICE_KEYS = (
    "limit",
    "delete",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "disconnect",
    "warning",
    "meta",
)
