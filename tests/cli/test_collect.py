import pytest

from knockon.adapters.collect.mastodon import token_variable
from knockon.adapters.lake.lake import Lake
from tests.fakes.post_servers import Services
from tests.fakes.posts import read_corpus, tables_of

KINDS = ["feed", "mastodon", "bluesky"]


@pytest.fixture
def server():
    with Services() as server:
        server.posts = 250
        yield server


@pytest.fixture
def collect(bare_project, server, tmp_path):
    def collect(*kinds, limit=5000):
        sources = {
            "feed": ["--feed", f"{server.url}/feed"],
            "mastodon": ["--mastodon", f"{server.url}/tags/flood"],
            "bluesky": ["--bluesky", "flood", "--bluesky-server", server.url],
        }
        options = [option for kind in kinds for option in sources[kind]]
        return bare_project.knockon("collect", tmp_path / "dump", "--limit", limit, *options)

    return collect


@pytest.mark.parametrize("kind", KINDS)
def test_it_goes_on_from_a_limit_and_from_a_failure_and_gets_each_post_once(collect, server, tmp_path, kind):
    assert "The next run gets more" in collect(kind, limit=10).out
    server.posts, server.refusals = 400, {len(server.requests) + 2: 500}
    assert collect().status == 1
    server.posts = 403
    assert collect().status == 0
    assert ": 0 new posts" in collect().out
    kept, _, duplicates, rejected = tables_of(read_corpus(Lake(tmp_path / "lake"), tmp_path / "dump")).counts
    assert (kept, rejected) == (403, 0)
    assert duplicates == 0 or kind == "feed"  # whose pages are stored as they came


@pytest.mark.parametrize("kind", ["mastodon", "bluesky"])
def test_a_short_rate_limit_is_waited_for(collect, server, kind):
    server.refusals, server.pause = {2: 429}, 2
    assert "250 new posts." in collect(kind).out
    assert server.requests[2][0] - server.requests[1][0] > 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_a_long_rate_limit_stops_the_source(collect, server, kind):
    server.refusals, server.pause = {1: 429}, 3600
    assert (collect(kind).status, len(server.requests)) == (1, 1)
    if kind == "feed":
        assert (collect().status, len(server.requests)) == (0, 1)


def test_a_failed_source_holds_up_no_other_and_a_token_is_neither_shared_nor_stored(
    collect, server, tmp_path, monkeypatch
):
    server.refusals = {1: 404}
    monkeypatch.setenv(token_variable(server.url), "s3cret")
    outcome = collect("feed", "mastodon")
    assert (outcome.status, "HTTP 404" in outcome.out, "250 new posts" in outcome.out) == (1, True, True)
    assert [headers.get("Authorization") for _, headers in server.requests[:2]] == [None, "Bearer s3cret"]
    assert not any(b"s3cret" in file.read_bytes() for file in (tmp_path / "dump").iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "no sources yet"), (["--mastodon", "flood"], "a tag's address"), (["--feed", "news.xml"], "web address")],
)
def test_bad_sources_get_a_message(bare_project, tmp_path, options, message):
    assert message in bare_project.knockon("collect", tmp_path / "dump", *options).err
