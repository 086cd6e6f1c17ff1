"""Every test names its own loopback server as the mirror."""

import hashlib
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from knockon.adapters.hub import downloads as download
from knockon.adapters.hub.datasets import DATA_SETS, Download
from knockon.adapters.readers.archives import archived_files
from knockon.cli.main import main
from tests.fakes.storyline import DOCUMENT, FILES, GOLD, packed

WORKBOOK = b"rain,flood\n" * 100
RAW = f"/laallein/ClimateCause/raw/{DATA_SETS['ipcc'].commit}/Data/Full_IPCC_DATASET.xlsx"
ARCHIVE = f"/tommasoc80/EventStoryLine/archive/{DATA_SETS['eventstoryline'].commit}.tar.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path.removeprefix("/moved"))
        # The real host sends both kinds of download on to another address.
        self.send_response(404 if content is None else 200 if self.path.startswith("/moved") else 302)
        self.send_header("Location", f"/moved{self.path}")
        body = content if content and self.path.startswith("/moved") else b""
        self.send_header("Content-Length", str(len(body) + (self.server.missing_bytes if body else 0)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.missing_bytes = {}, [], 0
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path, capsys):
    def fetch(*names, to="data", status=0):
        mirror = f"http://127.0.0.1:{server.server_port}/"
        assert main(["fetch", *names, "--to", str(tmp_path / to), "--mirror", mirror]) == status
        return "".join(capsys.readouterr())

    return fetch


@pytest.fixture
def small_sets(server, monkeypatch):
    """The real sources, pinned to small files of our own."""
    workbook = replace(DATA_SETS["ipcc"].downloads[0], sha256=hashlib.sha256(WORKBOOK).hexdigest())
    archive = Download("eventstoryline.tar.gz", download.files_checksum(FILES))
    for name, pinned in {"ipcc": workbook, "eventstoryline": archive}.items():
        monkeypatch.setitem(DATA_SETS, name, replace(DATA_SETS[name], downloads=(pinned,)))
    server.files = {RAW: WORKBOOK, ARCHIVE: repository(FILES)}


def repository(files):
    return packed({f"EventStoryLine-46edefe/{name}": content for name, content in files.items()})


def saved(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_pinned_checksums_are_those_of_the_published_files(shared_data, server, fetch, tmp_path):
    published = dict(archived_files(shared_data / "causality" / "eventstoryline-v0.9.tar.gz", bool))
    server.files = {RAW: (shared_data / "ipcc" / "Full_IPCC_DATASET.xlsx").read_bytes(), ARCHIVE: repository(published)}
    chains = f"/laallein/implicit-causal-chain-discovery/raw/{DATA_SETS['polaris'].commit}/Chains"
    for path in (shared_data / "polaris").iterdir():
        server.files[f"{chains}/{path.name[:8]}_chains/{path.name}"] = path.read_bytes()
    assert fetch("polaris", "ipcc", "eventstoryline").count("Downloaded") == 20
    assert saved(tmp_path / "data" / "polaris") == saved(shared_data / "polaris")


def test_it_prints_the_terms_and_downloads_once(small_sets, server, fetch, tmp_path):
    first = fetch("ipcc", "eventstoryline")
    assert all(part in first for part in ("CC BY-SA 4.0", "Allein", "CC BY 3.0", "Caselli and Vossen"))
    assert saved(tmp_path / "data")["ipcc/Full_IPCC_DATASET.xlsx"] == WORKBOOK
    server.requests.clear()
    assert fetch("ipcc", "eventstoryline") == first.replace("Downloaded", "Already have")
    assert not server.requests


def test_the_archive_is_the_same_however_the_host_packs_it(small_sets, server, fetch, tmp_path):
    fetch("eventstoryline", to="a")
    server.files[ARCHIVE] = repository({"tools/run.py": b"", **dict(reversed(FILES.items()))})
    fetch("eventstoryline", to="b")
    assert saved(tmp_path / "a") == saved(tmp_path / "b")
    assert dict(archived_files(tmp_path / "b" / "eventstoryline.tar.gz", bool)) == FILES


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("ipcc", {RAW: WORKBOOK + b"x"}, "wrong checksum"),
        ("ipcc", {}, "HTTP 404"),
        ("ipcc", {RAW: WORKBOOK * 10}, "over the limit"),
        ("eventstoryline", {ARCHIVE: b"<html>Log in</html>"}, "wrong checksum"),
        ("eventstoryline", {ARCHIVE: repository(FILES | {GOLD: b""})}, "wrong checksum"),
        ("eventstoryline", {ARCHIVE: repository({DOCUMENT: FILES[DOCUMENT]})}, "wrong checksum"),
    ],
)
def test_a_bad_download_leaves_nothing(small_sets, server, fetch, tmp_path, monkeypatch, name, files, message):
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", 5000)
    server.files = files
    assert message in fetch(name, status=1)
    assert not saved(tmp_path)


def test_a_broken_connection_is_explained_and_the_next_try_works(small_sets, server, fetch, tmp_path):
    server.missing_bytes = 10
    assert "cannot be downloaded" in fetch("ipcc", status=1)
    assert not saved(tmp_path)
    server.missing_bytes = 0
    assert "Downloaded" in fetch("ipcc")


def test_a_file_that_was_edited_is_not_overwritten(small_sets, fetch, tmp_path):
    fetch("ipcc")
    (tmp_path / "data" / "ipcc" / "Full_IPCC_DATASET.xlsx").write_bytes(b"mine")
    assert "is not the published file" in fetch("ipcc", status=2)
    assert list(saved(tmp_path).values()) == [b"mine"]
