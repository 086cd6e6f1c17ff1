"""One invented post, as each platform writes it."""

TEXT = "Río over its banks\nMud & water closed the bridge."
TIME, SECONDS = "2017-08-26T00:20:32.000Z", 1503706832
DID = "did:plc:aaaaaaaaaaaaaaaaaaaaaaaa"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def post_view(number, time=TIME):
    record = {"$type": "app.bsky.feed.post", "text": TEXT, "createdAt": time}
    author = {"did": DID, "handle": "ana.example"}
    return {"uri": f"at://{DID}/app.bsky.feed.post/{number}", "author": author, "record": record, "indexedAt": time}


def status(number):
    return {
        "id": str(number),
        "uri": f"https://town.example/users/ana/statuses/{number}",
        "url": f"https://town.example/@ana/{number}",
        "created_at": TIME,
        "visibility": "public",
        "content": '<p>Río over its banks<br>Mud &amp; water closed the <a href="/x"><span>bridge</span></a>.</p>',
        "account": {"id": "3", "acct": "ana"},
        "reblog": None,
    }


def feed(numbers, head=""):
    items = "".join(
        f"""<item><guid>https://news.example/{number}</guid><title>Río over its banks</title>
        <description>&lt;p&gt;Mud &amp;amp; water closed the bridge.&lt;/p&gt;</description>
        <pubDate>Fri, 25 Aug 2017 19:20:32 -0500</pubDate></item>"""
        for number in numbers
    )
    return f"""<?xml version="1.0" encoding="utf-8"?><rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom">
        <channel><title>News</title>{head}{items}</channel></rss>"""
