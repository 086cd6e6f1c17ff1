"""What every section of the experiment file shares."""

import glob
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from ..paths import expanded


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def _base_folder(info: ValidationInfo) -> Path:
    """The experiment file's folder, to which its paths are relative."""
    return Path((info.context or {}).get("folder", "."))


def folder_or_id(name: str, info: ValidationInfo) -> str:
    """A model's local folder as an absolute path, or its hub id as it stands."""
    folder = _base_folder(info) / expanded(name)
    if folder.is_dir():
        return str(folder.resolve())
    if name.startswith((".", "/", "~")):
        raise ValueError(f"no folder at {folder}. Correct the path; it is relative to the experiment file")
    return name


def _find_files(value: Any, info: ValidationInfo) -> tuple[Path, ...]:
    patterns = value if isinstance(value, list | tuple) else [value]
    if not patterns or not all(isinstance(pattern, str | Path) and pattern for pattern in patterns):
        raise ValueError("give a path, a glob or a list of them, in quotes")
    found: dict[Path, None] = {}
    for pattern in patterns:
        path = _base_folder(info) / expanded(pattern)
        if path.is_dir():
            matches = [p for p in path.rglob("*") if not _is_hidden(p.relative_to(path))]
        elif path.exists():
            matches = [path]
        else:
            # Only the pattern is a glob: the folder's own name may hold brackets.
            names = glob.glob(str(expanded(pattern)), root_dir=_base_folder(info), recursive=True)  # noqa: PTH207
            matches = [_base_folder(info) / name for name in names]
        files = sorted(match.resolve() for match in matches if match.is_file())
        if not files:
            raise ValueError(f"no file at {path}. Correct the path; it is relative to the experiment file")
        found.update(dict.fromkeys(files))
    return tuple(found)


def _is_hidden(path: Path) -> bool:
    # "~$" marks the lock file of an open spreadsheet.
    return any(part.startswith((".", "~$")) for part in path.parts)


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Files = Annotated[tuple[Path, ...], BeforeValidator(_find_files)]
Names = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class Source(Section):
    """Input files. The source fails its check when its rejected rows pass both limits, or are all of it."""

    path: Files = Field(description="A file, a folder, a glob or a list of them.")
    columns: dict[str, str] = Field(
        default={}, description='The file\'s own name for a field, as in `{ cause = "Driver" }`.'
    )
    max_rejected_rows: int = Field(
        default=10, ge=0, description="A source fails when its rejected rows pass both this and the share."
    )
    max_rejected_share: float = Field(default=0.05, ge=0, le=1, description="That share, of the rows read.")
