"""A command that serves a deployment, seen through its Prefect server; and a way to cut it off from that server."""

import os
import re
import signal
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from prefect.client.orchestration import SyncPrefectClient

from tests.services import wait_until


def post(api, path, **body):
    """Through Prefect's client, which tries again when the server says that its database is busy."""
    with SyncPrefectClient(api) as client:
        return client.request("POST", f"/{path}", json=body).json()


class Serving:
    def __init__(self, project, *arguments, env):
        env = {"PREFECT_LOGGING_LEVEL": None} | env
        self.process, self.output = project.start(*arguments, env=env), ""
        pipes = (self.process.stdout, self.process.stderr)
        self._readers = [threading.Thread(target=self._read, args=[pipe]) for pipe in pipes]

    def __enter__(self):
        for reader in self._readers:
            reader.start()
        try:
            self.page, self.origin, self.id = self.said(r"((http://\S+)/deployments/deployment/(\S+))\n").groups()
        except BaseException:
            self.__exit__()
            raise
        self.api = f"{self.origin}/api"
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        for reader in self._readers:
            reader.join()
        print(self.output)

    def _read(self, pipe):
        with pipe:
            for line in pipe:
                self.output += line

    def said(self, pattern):
        wait_until(lambda: re.search(pattern, self.output) or self.process.poll() is not None)
        found = re.search(pattern, self.output)
        assert found, self.output
        return found

    def listed(self, kind, **filters):
        return post(self.api, f"{kind}/filter", **filters)

    def runs(self):
        taken = {"deployment_id": {"any_": [self.id]}, "state": {"type": {"not_any_": ["SCHEDULED"]}}}
        return self.listed("flow_runs", flow_runs=taken)


class Relay:
    """Passes connections on to a server that other tests need, until it is closed as that server would die."""

    def __init__(self, url):
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.url = f"http://127.0.0.1:{self._sockets[0].getsockname()[1]}/api"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for each in self._sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._sockets = []

    def _accept(self):
        listener = self._sockets[0]
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(self._target)
                self._sockets += ends
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=way, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
