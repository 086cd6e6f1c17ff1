"""Zeeschuimer's captures, and the objects of X's web pages that they hold."""

from .post import NO_POST, PRIVATE, Entries, Record, at


def read(record: Record) -> Entries | None:
    if "source_platform" in record and isinstance(record.get("data"), dict):
        return [record["data"]]
    if record.get("__typename") in ("TweetTombstone", "TweetUnavailable"):
        return NO_POST
    shown = _visible(record)
    if not isinstance(legacy := shown.get("legacy"), dict):
        return None
    if "trusted_friends_info_result" in shown or "exclusive_tweet_info" in shown:
        return PRIVATE
    identity = shown.get("rest_id") or legacy["id_str"]
    tweet = legacy | {"id_str": identity, "full_text": _text(shown), "permalink": f"https://x.com/i/status/{identity}"}
    if original := at(legacy, "retweeted_status_result.result"):
        tweet["retweeted_status"] = {"full_text": _text(_visible(original))}
    return [tweet]


def _visible(result: Record) -> Record:
    return result["tweet"] if isinstance(at(result, "tweet.legacy"), dict) else result


def _text(result: Record) -> str | None:
    return at(result, "note_tweet.note_tweet_results.result.text") or at(result, "legacy.full_text")
