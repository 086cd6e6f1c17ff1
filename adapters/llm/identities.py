"""Resolves each model once a run, and remembers the answers for when the hub cannot be reached."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from pydantic import TypeAdapter, ValidationError

from ...data_contracts.experiment.models import ModelSpec
from ..lake.atomic import write_text
from ..lake.damage import set_aside
from ..lake.workspace import Workspace
from ..progress import report_warning
from .backend import ModelUnavailable
from .calls import CallStore
from .identity import ModelIdentity, identify
from .swaps import SwapWatch

_JSON = TypeAdapter(dict[str, ModelIdentity])


class Identities:
    def __init__(self, workspace: Workspace, asks_servers: bool = False) -> None:
        """`asks_servers` is for the holder of the workspace's lock: `of` then refuses a model that was swapped."""
        self._path = workspace.identities
        self._store = CallStore(workspace.calls)
        self._asks_servers = asks_servers
        self._resolved: dict[str, ModelIdentity | ModelUnavailable] = {}
        self._silent: set[str | None] = set()
        self._known: dict[str, ModelIdentity] = {}
        self._is_damaged = False
        try:
            self._known = _JSON.validate_json(self._path.read_bytes()) if self._path.exists() else {}
        except ValidationError:
            self._is_damaged = True
            report_warning(f"{self._path} is damaged, so the models' last known revisions are not used.")

    def of(self, spec: ModelSpec) -> ModelIdentity:
        spec_key = spec.model_dump_json()
        if spec_key not in self._resolved:
            try:
                self._resolved[spec_key] = self._resolve(spec)
            except ModelUnavailable as error:
                self._resolved[spec_key] = error
        if isinstance(found := self._resolved[spec_key], ModelUnavailable):
            raise ModelUnavailable(*found.args)
        return found

    def revision_of(self, name: str, revision: str | None = None) -> str:
        return str(self.of(ModelSpec(name=name, revision=revision)).revision)

    def save(self) -> None:
        if self._is_damaged:
            set_aside(self._path, "it holds no identities")
            self._is_damaged = False
        write_text(self._path, _JSON.dump_json(self._known, indent=1).decode())

    def _resolve(self, spec: ModelSpec) -> ModelIdentity:
        name = f"{spec.name}@{spec.revision or 'main'}"
        identity = identify(spec, self._known.get(name))
        # A server's revision is the user's own label, and no stand-in for a commit.
        if spec.kind != "server":
            self._known[name] = identity
        elif self._asks_servers and (stored := self._store.served_models(identity.key)):
            watch = SwapWatch(spec, identity.key, self._store)
            watch.check_names(stored)
            if spec.server not in self._silent:
                self._look_at_server(watch)
        return identity

    def _look_at_server(self, watch: SwapWatch) -> None:
        from .served.backend import check_listing

        try:
            with ThreadPoolExecutor(1) as thread:  # this one may have a running loop, as in a notebook
                thread.submit(asyncio.run, check_listing(watch)).result()
        except TimeoutError:
            self._silent.add(watch.spec.server)
