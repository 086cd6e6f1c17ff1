"""Finding and fetching models, against a small hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from knockon.adapters.hub import models as hub
from knockon.adapters.hub.models import HubUnreachable, cached_revision, download, resolve_revision
from knockon.adapters.lake import user_files
from knockon.data_contracts.errors import InputError

NAME = "owner/model"
COMMIT = "a" * 40
NEEDED = ["config.json", "model.safetensors", "tokenizer.json"]
UNNEEDED = [
    "pytorch_model.bin",
    "consolidated.safetensors",
    "onnx/model.onnx",
    "old/spiece.model",
    "README.md",
]


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.asked.append(path)
        if server.stalls:
            server.released.wait()
        elif server.answer:
            self.reply(*server.answer)
        elif "/tree/" in path:
            files = [{"type": "file", "path": file, "size": len(file), "oid": oid(file)} for file in server.files]
            self.reply(200, json.dumps(files))
        elif path.startswith("/api/"):
            files = [{"rfilename": file} for file in server.files]
            self.reply(200, json.dumps({"id": NAME, "sha": COMMIT, "siblings": files}))
        elif (file := path.partition(f"{COMMIT}/")[2]) in server.refused:
            self.reply(403, "")
        else:
            self.reply(200, file, {"ETag": oid(file), "X-Repo-Commit": COMMIT})

    do_HEAD = do_GET

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for key, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def oid(file):
    return hashlib.sha1(file.encode()).hexdigest()


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.refused, server.asked = NEEDED + UNNEEDED, [], []
        server.answer, server.stalls, server.released = None, False, threading.Event()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def contents(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*"))


def test_a_branch_is_looked_up_and_a_commit_is_not(server):
    assert resolve_revision(NAME, "b" * 40) == "b" * 40
    assert server.asked == []
    assert resolve_revision(NAME, "v2") == COMMIT
    assert server.asked == [f"/api/models/{NAME}/revision/v2"]


def test_only_the_needed_files_are_fetched_and_only_once(server):
    assert cached_revision(NAME) is None
    folder = download(NAME, COMMIT)
    assert contents(folder) == NEEDED
    server.asked.clear()
    assert download(NAME, COMMIT) == folder
    assert cached_revision(NAME) == COMMIT
    assert server.asked == []


def test_pytorch_weights_serve_where_there_are_no_others(server):
    server.files = ["config.json", "pytorch_model.bin", "tf_model.h5"]
    assert contents(download(NAME, COMMIT)) == ["config.json", "pytorch_model.bin"]
    server.asked.clear()
    download(NAME, COMMIT)
    assert server.asked == []


def test_a_model_without_usable_weights_is_refused(server):
    server.files = ["config.json", "model.gguf"]
    with pytest.raises(InputError, match="no weights"):
        download(NAME, COMMIT)


def test_a_refused_file_is_explained_and_fetched_on_the_next_try(server):
    server.refused = ["tokenizer.json"]
    with pytest.raises(InputError, match=r"HTTP 403.*HF_TOKEN"):
        download(NAME, COMMIT)
    server.refused = []
    assert contents(download(NAME, COMMIT)) == NEEDED


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        ((401, "", {"X-Error-Code": "RepoNotFound"}), InputError, "Check its name"),
        ((403, "", {"X-Error-Code": "GatedRepo"}), InputError, "HF_TOKEN"),
        ((404, "", {"X-Error-Code": "RevisionNotFound"}), InputError, "no revision 'v2'"),
        ((429, ""), HubUnreachable, "HTTP 429"),
        ((503, ""), HubUnreachable, "HTTP 503"),
        ((200, "<html>Sign in to this network</html>"), HubUnreachable, "cannot be reached"),
        ((200, "{}"), HubUnreachable, "cannot be reached"),
    ],
)
@pytest.mark.parametrize("call", [resolve_revision, download])
def test_bad_answers_are_told_apart(server, call, answer, error, message):
    server.answer = answer
    with pytest.raises(error, match=message):
        call(NAME, "v2")


def test_a_stalled_hub_is_unreachable(server, monkeypatch):
    monkeypatch.setattr(hub, "TIMEOUT_SECONDS", 0.1)
    server.stalls = True
    with pytest.raises(HubUnreachable, match="Timeout"):
        resolve_revision(NAME)


def test_offline_mode_contacts_nobody(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(HubUnreachable, match="HF_HUB_OFFLINE"):
        resolve_revision(NAME)
    assert server.asked == []


def test_a_missing_or_empty_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor"):
        resolve_revision(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="holds no model"):
        resolve_revision(str(tmp_path))


def test_a_folder_is_known_by_its_content_and_hashed_once(tmp_path, monkeypatch):
    monkeypatch.setattr(user_files, "_CLOCK_TICK_SECONDS", 0)
    hashed, hash_of = [], user_files.content_fingerprint
    monkeypatch.setattr(user_files, "content_fingerprint", lambda file: hashed.append(file) or hash_of(file))
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "model.safetensors").write_text("first")
    first = resolve_revision(str(folder))
    (folder / "README.md").write_text("A model card changes no answer.")
    assert resolve_revision(str(folder)) == first
    assert len(hashed) == 1

    folder = folder.rename(tmp_path / "moved")
    assert resolve_revision(str(folder)) == first
    assert download(str(folder), first) == folder
    assert cached_revision(str(folder)) is None

    weights = folder / "model.safetensors"
    before = weights.stat()
    while weights.stat().st_ctime_ns == before.st_ctime_ns:
        weights.write_text("other")
        os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert resolve_revision(str(folder)) != first


def test_importing_it_loads_nothing_heavy():
    code = "import sys, knockon.adapters.hub.models; assert not {'huggingface_hub', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
