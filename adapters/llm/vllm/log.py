"""vLLM's logs, which are kept in the workspace."""

import re
import tempfile
from collections import deque
from datetime import UTC, datetime
from pathlib import Path

_KEPT_LOGS = 50
_TAIL_LINES = 15
_LINE_CHARACTERS = 1_000
# "(EngineCore pid=7) ERROR 12-31 10:00:00 [core.py:1] "
_PREFIX = re.compile(r"(?:\([^()]*pid=\d+\) )?(?:(?P<level>[A-Z]{4,8}) \d\d-\d\d [\d:]+ \[[^\]]*\] ?)?")
_EXCEPTION = re.compile(r"[\w.]*(Error|Exception)\b(: |$)|\S+( serve)?: error: ")


def new_log(folder: Path, model: str) -> Path:
    """Only its owner can read it, since `vllm_args` can have prompts logged."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.glob("vllm-*.log"))[: 1 - _KEPT_LOGS]:
        old.unlink(missing_ok=True)
    prefix = f"vllm-{datetime.now(UTC):%Y%m%dT%H%M%S}-{re.sub(r'[^A-Za-z0-9.]+', '-', model)[-80:]}-"
    with tempfile.NamedTemporaryFile(dir=folder, prefix=prefix, suffix=".log", delete=False) as file:
        return Path(file.name)


def first_error(log: Path, start: int) -> str:
    """From the byte `start` on. The last error only says to see the root cause above. With none, the log's end."""
    tail = deque[str](maxlen=_TAIL_LINES)
    with log.open("rb") as file:
        file.seek(start)
        for raw in file:
            line = re.sub(r"\x1b\[[\d;]*m", "", raw[: 2 * _LINE_CHARACTERS].decode(errors="replace")).rstrip()
            prefix = _PREFIX.match(line)
            assert prefix
            words = line[prefix.end() :][:_LINE_CHARACTERS]
            if prefix["level"] in (None, "ERROR", "CRITICAL") and _EXCEPTION.match(words):
                if "validation error" not in words:
                    return words
                # Pydantic gives the cause on the next line.
                cause = next(file, b"").decode(errors="replace")
                return f"{words}: {_PREFIX.sub('', cause, count=1).partition(' [type=')[0].strip()[:_LINE_CHARACTERS]}"
            tail.append(words)
    return "\n".join(tail).strip()
