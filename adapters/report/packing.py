"""Data and libraries as the page holds them: compressed, and unpacked only when they are needed."""

import base64
import gzip
import hashlib
import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

# Higher levels take twice the time to save a tenth of the size.
_LEVEL = 4


def pack_text(text: str) -> str:
    """Base64 has no character that could end the element around it."""
    return base64.b64encode(gzip.compress(text.encode(), _LEVEL, mtime=0)).decode()


def pack(data: Any) -> str:
    return pack_text(json.dumps(data, separators=(",", ":"), default=str, allow_nan=False))


def script_hash(script: str) -> str:
    """How a Content-Security-Policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def packaged_file(package: str, path: str) -> Path:
    """Found without importing the package."""
    return Path(str(distribution(package).locate_file(path)))
