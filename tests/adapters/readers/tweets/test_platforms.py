"""Invented posts, in each form that their platform's tools save."""

import gzip
import json
from datetime import UTC, datetime

import pyarrow
import pytest

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from tests.fakes.platforms import DID, PUBLIC, SECONDS, TEXT, TIME, feed, post_view, status
from tests.fakes.posts import read_corpus, tables_of

ID = "901237891468152833"
API_TIME = "Sat Aug 26 00:20:32 +0000 2017"


def note(number, to):
    address = f"https://town.example/users/ana/statuses/{number}"
    body = {"id": address, "attributedTo": "ana", "published": TIME, "content": status(number)["content"], "to": to}
    return {"type": "Create", "actor": "ana", "object": body}


def bluesky():
    view = post_view(1)
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "1", "record": view["record"]}
    like = {"did": DID, "kind": "commit", "commit": commit | {"collection": "app.bsky.feed.like"}}
    return {
        "search.json": {"posts": [view], "cursor": "25"},
        "feed.json": {"feed": [{"post": view}]},
        "thread.json": {"thread": {"post": view, "replies": []}},
        "views.jsonl": [view],
        "flat.csv": [{"uri": view["uri"], "text": TEXT, "created_at": TIME}],
        "jetstream.jsonl": [like, {"did": DID, "kind": "commit", "commit": commit}, {"did": DID, "kind": "identity"}],
    }


def mastodon():
    return {
        "timeline.json": [status(1)],
        "stream.txt": f":thump\n\nevent: update\ndata: {json.dumps(status(1))}\n\nevent: delete\ndata: 7\n",
        "socket.jsonl": [{"stream": ["hashtag"], "event": "update", "payload": json.dumps(status(1))}],
        "outbox.json": {"type": "OrderedCollection", "orderedItems": [note(1, [PUBLIC])]},
    }


def reddit():
    title, body = TEXT.split("\n")
    post = {"id": "a1", "subreddit": "town", "title": title, "created_utc": SECONDS}
    post["selftext"] = body.replace("&", "&amp;").replace("bridge", "**[bridge](https://example.org/map)**")
    packed = pyarrow.compress(json.dumps(post).encode() + b"\n", "zstd", asbytes=True)
    return {
        "RS_2017-08.zst": packed,
        "listing.json": {"kind": "Listing", "data": {"children": [{"kind": "t3", "data": post}]}},
        "page.json": {"data": [post | {"created_utc": str(SECONDS)}], "metadata": {}},
        "praw.csv": [{"Title": title, "Score": 4, "ID": "a1", "Num Comments": 0, "Created": SECONDS, "Body": body}],
    }


def telegram():
    parts = [TEXT[:5], {"type": "bold", "text": TEXT[5:9]}, TEXT[9:]]
    message = {"id": 1, "type": "message", "date": "2017-08-26T02:20:32", "date_unixtime": str(SECONDS), "text": parts}
    chat = {"name": "Town", "type": "public_channel", "id": 5, "messages": [{"id": 0, "type": "service"}, message]}
    return {"chat.json": chat, "account.json": {"about": "", "chats": {"about": "", "list": [chat]}}}


def feeds():
    title, body = TEXT.replace("&", "&amp;").split("\n")
    atom = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>https://news.example/1</id><title>{title}</title>
        <updated>2017-08-26T02:20:32+02:00</updated><content type="html"><![CDATA[<p>{body}</p>]]></content>
        </entry></feed>"""
    return {
        "news.rss": feed([1]),
        "news.atom": atom,
        "latin.xml": feed([1]).replace("utf-8", "iso-8859-1").encode("latin-1"),
        "news.xml.gz": gzip.compress(feed([1]).encode()),
    }


def x():
    tweet = {"id_str": ID, "created_at": API_TIME, "full_text": TEXT.replace("&", "&amp;")}
    result = {"__typename": "Tweet", "rest_id": ID, "legacy": tweet}
    link = f"https://twitter.com/ana/status/{ID}"
    return {
        "own.js": f"window.YTD.tweets.part0 = {json.dumps([{'tweet': tweet}], indent=2)}",
        "zeeschuimer.jsonl": [{"item_id": ID, "source_platform": "twitter.com", "data": result}],
        "apify.json": [{"id": ID, "twitterUrl": link, "text": TEXT, "createdAt": API_TIME}, {"noResults": True}],
    }


@pytest.mark.parametrize(
    ("forms", "platform", "identity"),
    [
        (bluesky, "bluesky", f"at://{DID}/app.bsky.feed.post/1"),
        (mastodon, "mastodon", "https://town.example/users/ana/statuses/1"),
        (reddit, "reddit", "reddit:post:a1"),
        (telegram, "telegram", "telegram:5:1"),
        (feeds, "feed", "https://news.example/1"),
        (x, "x", ID),
    ],
)
def test_every_form_gives_the_same_post(save, tmp_path, forms, platform, identity):
    posts = read_corpus(Lake(tmp_path / "lake"), [save(name, content) for name, content in forms().items()])
    moment = datetime.fromtimestamp(SECONDS, UTC).replace(tzinfo=None)
    for file in (step for step in posts.steps if step.stage == "post_files"):
        found = read(file.folder, "2017-08-26", "tweet_id", "text", "posted_at", "is_retweet").rows()
        assert found == [(identity, TEXT, moment, False)], file.partition
        assert read(file.folder, "origins", "platform").item() == platform
    kept, _, duplicates, rejected = tables_of(posts).counts
    assert (kept, duplicates, rejected) == (1, len(forms()) - 1, 0)


@pytest.mark.parametrize("name", ["few.csv", "few.jsonl"])
@pytest.mark.parametrize("fields", ["id created_at content url", "created_at content uri", "ID Content URL Visibility"])
def test_a_status_cut_down_to_a_few_fields_loses_its_markup_and_keeps_what_was_added(save, ingest, name, fields):
    record = {field: status(1)[field.lower()] for field in fields.split()} | {"lat": 29.7, "lon": -95.4}
    assert ingest(save(name, [record])).tweets.select("text", "latitude").rows() == [(TEXT, 29.7)]


@pytest.mark.parametrize("public", [1, 12_000])  # a large plain file is read by column
def test_a_cut_down_status_is_left_out_if_private_and_untouched_if_already_plain(save, ingest, public):
    row = {"created_at": TIME, "url": status(1)["url"], "content": "a <b of rain " * 3 + "!", "visibility": "public"}
    rows = [row | {"id": str(number + 1)} for number in range(public)]
    corpus = ingest(save("few.csv", [*rows, row | {"id": "99999", "content": "secret", "visibility": "Direct"}]))
    assert (set(corpus.tweets["text"]), corpus.counts) == ({row["content"]}, (public, 1, 0, 0))


def test_private_posts_are_left_out_and_counted(save, ingest):
    chats = [{"type": "personal_chat", "id": 9, "messages": [{"id": 1, "date": TIME, "text": "secret"}]}]
    messages = [{"dmConversation": {"messages": [{"messageCreate": {"text": "secret"}}]}}]
    corpus = ingest(
        save("outbox.json", {"orderedItems": [note(1, PUBLIC), note(2, ["ana/followers"]), note(3, ["bo"])]}),
        save("home.jsonl", [status(4) | {"visibility": "private"}, status(5) | {"visibility": "direct"}]),
        save("result.json", {"chats": {"list": chats}}),
        save("direct-messages.js", f"window.YTD.direct_messages.part0 = {json.dumps(messages)}"),
    )
    assert (corpus.counts, corpus.rejected.height) == ((1, 6, 0, 0), 0)


def test_reposts_count_as_retweets_and_what_was_removed_is_no_text(save, ingest):
    comment = {"link_id": "t3_a1", "created_utc": SECONDS}
    forwarded = {"id": 1, "date": TIME, "text": TEXT, "forwarded_from": "Town"}
    corpus = ingest(
        save("a.jsonl", [{"post": post_view(1), "reason": {"$type": "app.bsky.feed.defs#reasonRepost"}}]),
        save("b.jsonl", [status(2) | {"content": "", "reblog": status(1)}]),
        save("c.jsonl", [{"type": "public_channel", "id": number, "messages": [forwarded]} for number in (5, 6)]),
        save("d.jsonl", [comment | {"id": "c", "body": "[removed]"}, comment | {"id": "a1", "body": "Same here"}]),
        save("e.jsonl", [{"id": "a1", "title": "Dam open", "selftext": "[deleted]", "created_utc": SECONDS}]),
    )
    assert sorted(corpus.tweets.select("text", "is_retweet").rows()) == [
        ("Dam open", False),
        *[(TEXT, True)] * 4,
        ("Same here", False),
    ]


def test_a_record_out_of_its_platforms_form_is_rejected_alone(save, ingest):
    corpus = ingest(save("a.jsonl", [{"did": DID, "kind": "commit", "commit": 7}, post_view(1)]))
    assert (corpus.counts, corpus.rejected["line"].item()) == ((1, 0, 0, 1), 1)


def test_an_exports_other_files_are_passed_over(save, ingest, tmp_path):
    save("data_1.json", [{"id": ID, "text": "rain"}])
    save("users_1.json", {"users": [{"id": "7", "name": "Ana"}]})
    save("query", "flood lang:en")
    save("photo.jpg", b"\xff\xd8")
    assert ingest(tmp_path).counts == (1, 0, 0, 0)
