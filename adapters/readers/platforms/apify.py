"""The data sets of Apify's tweet scrapers."""

from .post import NO_POST, Entries, Record


def read(record: Record) -> Entries | None:
    if record.keys() & {"noResults", "demo"} or record.get("type") == "mock_tweet":
        return None if "text" in record and "type" not in record else NO_POST
    if "twitterUrl" not in record or not record.keys() & {"text", "fullText"}:
        return None
    tweet = {key: value for key, value in record.items() if key not in ("twitterUrl", "fullText", "retweet")}
    tweet |= {"text": _text(record), "permalink": record["twitterUrl"]}
    if isinstance(original := record.get("retweet") or record.get("retweeted_tweet"), dict):
        tweet["retweeted_status"] = {"full_text": _text(original)}
    return [tweet]


def _text(tweet: Record) -> str:
    """Of a long post, `fullText` is the cut one."""
    return max(tweet.get("text") or "", tweet.get("fullText") or "", key=len)
