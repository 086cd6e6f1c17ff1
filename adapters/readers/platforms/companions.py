"""The files that archives and collectors put beside their posts."""

import re
from collections.abc import Sequence
from pathlib import Path

_MEDIA = re.compile(
    r"\.(jpe?g|png|gif|webp|heic|svg|ico|mp4|m4a|mov|webm|mp3|ogg|oga|wav|tgs|vcf)$|^thumbs\.db$|^desktop\.ini$",
    re.IGNORECASE,
)
# A file that marks an export, how far above it the export's folder is, and which of that folder's files are not read.
_EXPORTS = (
    (
        r"tweets?\.js",
        1,
        r"Your archive\.html|assets/.*|data/(?!(tweets?|community-tweet|note-tweet|direct-messages(-group)?)"
        r"(-part\d+)?\.js$).*",
    ),
    (r"outbox\.json", 0, r"(actor|likes|bookmarks)\.json|(avatar|header)\.\w+|media_attachments/.*"),
    (r"result\.json", 0, r"(chats|files|photos|stickers|\w+_(files|messages|pictures)|contacts|stories)/.*"),
    # academictwitteR
    (r"data_\d+\.json", 0, r"query|(users|errors)_\d*\.json|data_\.json"),
)


def companions(paths: Sequence[Path]) -> set[Path]:
    """None where nothing else would be left, so that a file that was named gets its own message."""
    found = {path for path in paths if _MEDIA.search(path.name)}
    for marker, above, others in _EXPORTS:
        roots = {path.parents[min(above, len(path.parents) - 1)] for path in paths if re.fullmatch(marker, path.name)}
        for path in paths if roots else ():
            within = (path.relative_to(root).as_posix() for root in roots.intersection(path.parents))
            if any(re.fullmatch(others, name) for name in within):
                found.add(path)
    return found if len(found) < len(paths) else set()
