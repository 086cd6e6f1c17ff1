"""A loopback server with a feed, a Mastodon tag and a Bluesky search, which page and limit as their docs say."""

import json
import threading
import time
from datetime import UTC, datetime
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .platforms import SECONDS, feed, post_view, status


def moment(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


class Services(ThreadingHTTPServer):
    """Each has the posts numbered from 1 to `posts`. `refusals` gives statuses by a request's number, from 1."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts, self.refusals, self.pause, self.requests = 0, {}, 0, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        if address.path.startswith("/api/v2/instance"):
            self.answer({"version": "4.4.0", "api_versions": {"mastodon": 6}})
            return
        server.requests.append((time.time(), dict(self.headers)))
        query, newest_first = dict(parse_qsl(address.query)), range(server.posts, 0, -1)
        if refusal := server.refusals.get(len(server.requests)):
            reset = int(time.time()) + server.pause
            limits = {"Retry-After": server.pause, "RateLimit-Reset": reset, "X-RateLimit-Reset": moment(reset)}
            limits |= {"X-RateLimit-Remaining": 0 if refusal == 429 else 9, "X-RateLimit-Limit": 300}
            self.answer({"error": "Refused"}, refusal, limits)
        elif address.path == "/api/v1/timelines/tag/flood":
            found = [n for n in newest_first if int(query.get("min_id", 0)) < n < int(query.get("max_id", 10**9))]
            limit = int(query["limit"])
            self.answer([status(number) for number in (found[-limit:] if "min_id" in query else found[:limit])])
        elif address.path == "/xrpc/app.bsky.feed.searchPosts":
            self.search(query, newest_first)
        elif address.path == "/feed":
            self.feed(int(query.get("page", 0)), newest_first)
        else:
            self.answer({"error": "Not found"}, 404)

    def search(self, query, numbers):
        since, until = (query.get(name, default)[:19] for name, default in (("since", "0"), ("until", "9")))
        views = [post_view(number, moment(SECONDS + number // 7)) for number in numbers]
        found = [view for view in views if since <= view["indexedAt"][:19] < until]
        start = int(query.get("cursor", 0))
        end = start + int(query["limit"])
        self.answer({"posts": found[start:end]} | ({"cursor": str(end)} if end < len(found) else {}))

    def feed(self, page, numbers):
        tag = f'"{len(numbers)}"'
        if self.headers.get("If-None-Match") == tag:
            return self.answer("", 304)
        older = f'<atom:link rel="next" href="/feed?page={page + 1}"/>' * (len(numbers) > 50 * (page + 1))
        return self.answer(feed(numbers[50 * page : 50 * (page + 1)], older), headers={"ETag": tag})

    def answer(self, body, code=200, headers=None):
        is_text = isinstance(body, str)
        content = (body if is_text else json.dumps(body)).encode()
        self.send_response_only(code)
        kind = "application/rss+xml" if is_text else "application/json"
        usual = {"Content-Type": kind, "Content-Length": len(content), "Date": formatdate(usegmt=True)}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
