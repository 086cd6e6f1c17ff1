"""The labels that the ready reader and the miner were trained on, and their guides."""

from pathlib import Path

POSTS = Path(__file__).with_name("posts.jsonl")
WRITTEN = Path(__file__).with_name("written.jsonl")
STATEMENTS = Path(__file__).with_name("statements.jsonl")
_SOURCES = Path(__file__).with_name("sources.sha256")


def source_checksums() -> dict[str, str]:
    """Of each file that holds labelled posts' texts. Its path starts with the name of its repository."""
    return {path: checksum for checksum, path in map(str.split, _SOURCES.read_text().splitlines())}
