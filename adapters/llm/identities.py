"""Resolves each model once a run, and remembers the answers for when the hub cannot be reached."""

from pydantic import TypeAdapter

from ...data_contracts.experiment.models import ModelSpec
from ..lake.atomic import write_text
from ..lake.workspace import Workspace
from .identity import ModelIdentity, identify

_JSON = TypeAdapter(dict[str, ModelIdentity])


class Identities:
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.identities
        self._known = _JSON.validate_json(self._path.read_bytes()) if self._path.exists() else {}
        self._resolved: dict[str, ModelIdentity] = {}

    def of(self, spec: ModelSpec) -> ModelIdentity:
        spec_key = spec.model_dump_json()
        if spec_key not in self._resolved:
            name = f"{spec.name}@{spec.revision or 'main'}"
            self._resolved[spec_key] = identify(spec, self._known.get(name))
            # A server's revision is the user's own label, and no stand-in for a commit.
            if spec.kind != "server":
                self._known[name] = self._resolved[spec_key]
        return self._resolved[spec_key]

    def revision_of(self, name: str) -> str:
        return str(self.of(ModelSpec(name=name)).revision)

    def save(self) -> None:
        write_text(self._path, _JSON.dump_json(self._known, indent=1).decode())
