"""Downloads a data set. A file takes its name only once its checksum is right."""

import gzip
import hashlib
import io
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import httpx2

from ...data_contracts.errors import InputError, KnockonError
from ..lake.atomic import replacing
from ..lake.fingerprint import file_sha256
from ..readers.archives import archived_files
from ..readers.storyline import is_storyline_file
from .datasets import DataSet, Download

MAX_DOWNLOAD_BYTES = 200_000_000
TIMEOUT_SECONDS = 30


def fetch(data_set: DataSet, folder: Path, host: str) -> Iterator[tuple[Path, bool]]:
    """Each file as it becomes ready, and whether it had to be downloaded."""
    with httpx2.Client(follow_redirects=True, timeout=TIMEOUT_SECONDS) as client:
        for download in data_set.downloads:
            target = folder / download.saved_as
            is_missing = not target.exists()
            if is_missing:
                with replacing(target) as partial:
                    _fetch_one(client, data_set.url(download, host), download, partial)
            elif not target.is_file() or _checksum(target, download) != download.sha256:
                raise InputError(f"{target} exists, and is not the published file. Remove it, or give another --to.")
            yield target, is_missing


def files_checksum(files: Mapping[str, bytes]) -> str:
    """An archive's bytes depend on who packed it, so its files are hashed: the SHA-256 of `sha256sum`'s list."""
    listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256(listing.encode(errors="replace")).hexdigest()


def _fetch_one(client: httpx2.Client, url: str, download: Download, target: Path) -> None:
    _save(client, url, target)
    if _checksum(target, download) != download.sha256:
        raise KnockonError(
            f"{url}: the download has the wrong checksum, and was not kept. "
            "Try again; if it recurs, a proxy or the mirror is giving another file."
        )
    if download.is_archive:
        _pack(_corpus_files(target), target)


def _save(client: httpx2.Client, url: str, target: Path) -> None:
    try:
        with client.stream("GET", url) as response, target.open("wb") as file:
            if not response.is_success:
                raise _unavailable(url, f"HTTP {response.status_code}")
            for chunk in response.iter_bytes():
                file.write(chunk)
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise _unavailable(url, f"it is over the limit of {MAX_DOWNLOAD_BYTES / 1e6:g} MB")
    except (httpx2.UnsupportedProtocol, httpx2.InvalidURL):
        raise InputError(f"{url} is not a web address. Give --mirror in full, starting with https://.") from None
    except httpx2.HTTPError as error:
        raise _unavailable(url, f"{type(error).__name__}: {error}") from error


def _unavailable(url: str, cause: str) -> KnockonError:
    return KnockonError(
        f"{url} cannot be downloaded ({cause}). Check the connection and try again, or give a --mirror; "
        "finished files are kept."
    )


def _checksum(path: Path, download: Download) -> str | None:
    if not download.is_archive:
        return file_sha256(path)
    try:
        return files_checksum(_corpus_files(path))
    except InputError:  # no archive at all, such as a proxy's log-in page
        return None


def _corpus_files(archive: Path) -> dict[str, bytes]:
    return {_without_top_folder(name): content for name, content in archived_files(archive, _is_corpus_file)}


def _is_corpus_file(name: str) -> bool:
    return is_storyline_file(name) or _without_top_folder(name) == "LICENSE.md"


def _without_top_folder(name: str) -> str:
    """A repository's archive holds everything in a folder named after the repository and the commit."""
    top, _, rest = name.partition("/")
    return rest if top.startswith("EventStoryLine-") else name


def _pack(files: Mapping[str, bytes], target: Path) -> None:
    """With no times or names in it, so that every download has the same fingerprint."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name in sorted(files):
            member = tarfile.TarInfo(name)
            member.size = len(files[name])
            archive.addfile(member, io.BytesIO(files[name]))
    target.write_bytes(gzip.compress(content.getvalue(), compresslevel=6, mtime=0))
