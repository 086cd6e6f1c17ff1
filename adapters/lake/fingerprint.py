"""Fingerprints: short, stable names for content."""

import hashlib
import json
from io import BufferedReader
from pathlib import Path
from typing import Any

_LENGTH = 24


def fingerprint(*parts: Any) -> str:
    """Hashes JSON values. The order of a mapping's keys does not count."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:_LENGTH]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_fingerprint(path: Path) -> str:
    return file_sha256(path)[:_LENGTH]


def content_fingerprint(file: BufferedReader) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
