"""The archive that X gives an account of itself."""

from .post import NO_POST, PRIVATE, Entries, Post, Record, at


def read(record: Record) -> Entries | None:
    if len(record) != 1:
        return None
    if isinstance(tweet := record.get("tweet"), dict) and "id_str" in tweet:
        if tweet.get("limited_actions") == "limit_trusted_friends_tweet":
            return PRIVATE
        return [tweet | {"permalink": f"https://x.com/i/status/{tweet['id_str']}"}]
    if "dmConversation" in record:
        return PRIVATE * len(record["dmConversation"]["messages"]) or NO_POST
    # The whole text of a long post. The archive does not say which tweet holds its start.
    if isinstance(note := record.get("noteTweet"), dict):
        return [Post("x", f"x:note:{note['noteTweetId']}", at(note, "core.text"), note["createdAt"])]
    return NO_POST if "like" in record else None
