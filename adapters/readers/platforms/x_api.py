"""What stands around tweets in Twitter's own API: version 2's pages and stream lines, and the streams' notices."""

from .post import NO_POST, Entries, Record, at

_NOTICES = {
    *("limit", "delete", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"),
    *("meta", "errors", "__twarc"),
}


def read(record: Record) -> Entries | None:
    if record and record.keys() <= _NOTICES:
        return NO_POST
    if not (record.get("data") and isinstance(included := record.get("includes"), dict)):
        return None
    tweets, places = ({one.get("id"): one for one in included.get(key, ())} for key in ("tweets", "places"))
    page = record["data"] if isinstance(record["data"], list) else [record["data"]]
    return [_completed(tweet, tweets, places) for tweet in page]


def _completed(tweet: Record, tweets: Record, places: Record) -> Record:
    for reference in tweet.get("referenced_tweets") or ():
        if reference.get("type") == "retweeted" and (original := tweets.get(reference.get("id"))):
            tweet = tweet | {"retweeted_status": {"full_text": at(original, "note_tweet.text") or original["text"]}}
    if place := places.get(at(tweet, "geo.place_id")):
        tweet = tweet | {"geo": tweet["geo"] | {"full_name": place.get("full_name"), "geo": place.get("geo")}}
    return tweet
