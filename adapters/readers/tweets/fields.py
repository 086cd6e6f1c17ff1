"""Where each part of a post is found in a sheet or a plain record. A dotted name is a path, or a flattened column."""

from dataclasses import dataclass
from typing import Literal

from ..scan.columns import Fields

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
        *("unix_timestamp", "timestamp", "datetime", "date", "tweet_date", "post_date", "date_posted"),
        *("published", "published_at", "created", "created_utc", "created_at_utc", "date_utc", "datetime_utc"),
        *("timestamp_utc", "time", "time_utc"),
    ),
    "clock": ("time", "time_utc"),
    "zone": ("timezone", "utc_offset"),
    "url": (*_PERMALINKS, "url", "link"),
    "author": (
        *("user.id_str", "user_id_str", "user.id", "author_id", "author.id", "author.did", "account.id"),
        *("from_user_id", "user.screen_name", "screen_name", "user.username", "author.username", "author.handle"),
        *("username", "handle", "from_user", *ACCOUNT_KEYS),
    ),
    "latitude": ("latitude", "lat", "coordinates.latitude"),
    "longitude": ("longitude", "lon", "lng", "long", "coordinates.longitude"),
    "lon_lat": (
        *("coordinates.coordinates", "geo.coordinates.coordinates", "geometry", "coords_coords"),
        *("lon_lat", "long_lat", "lng_lat", "longitude_latitude"),
    ),
    "lat_lon": ("geo.coordinates", "geo", "geo_coords", "lat_lon", "lat_long", "lat_lng", "latitude_longitude"),
    "place": (*("geolocation", "place.full_name", "place.fullName", "geo.full_name", "place_name", "place"),),
    "is_retweet": ("is_retweet", "retweet"),
}
_FIXED = {
    # A platform's posts have their text under other names.
    "title": ("title", "selftext", "record.text"),
    "permalink": _PERMALINKS,
    "retweeted_text": (
        *("retweeted_status.extended_tweet.full_text", "retweeted_status.full_text", "retweeted_status.text"),
        *("retweetedTweet.rawContent", "retweetedTweet.content", "retweet_text"),
    ),
    # In a sheet: the text of a post that this one repeats or quotes, or all of that post as Python prints it.
    "shared": ("sourcetweet_text", "retweeted_status", "retweetedTweet", "referenced_tweets"),
    "retweeted_id": ("retweet_id", "referenced_tweets.retweeted.id"),
    "referenced_tweets": ("referenced_tweets",),
    # Two numbers, whose order the name does not give.
    "point": ("coordinates", "coords"),
    "box": ("bounding_box", "place.bounding_box.coordinates", "geo.geo.bbox", "geometry.coordinates"),
    "r_box": ("bbox_coords",),
    "radius": ("radius", "search_radius", "radius_km", "within"),
    "events": ("events",),
    "causal_relation": ("causal_relation",),
    "tokens": ("tokens",),
}

TWEET_FIELDS = Fields(_SETTABLE | _FIXED, required=(("text", "title"),), fixed=tuple(_FIXED))

# JSON keys that may first turn up anywhere in a file, since most tweets lack them.
API_KEYS = {
    *("id_str", "id", "text", "full_text", "extended_tweet", "note_tweet", "created_at"),
    *("retweeted_status", "referenced_tweets", "coordinates", "geo", "place"),
}
POSITION_KEYS = {"latitude", "longitude", "lat", "lon", "lng", "geometry", "geolocation", "bounding_box"}


@dataclass(frozen=True)
class Layout:
    """What the experiment file says of a corpus's files."""

    fields: Fields
    timezone: str = "UTC"
    date_order: Literal["day", "month"] | None = None
