import subprocess
import sys
import time

import pytest

from knockon.adapters.tether import Tethered
from tests.fakes.processes import survivors

FAMILY = "sleep 600 & echo $$ $!; wait"
STUBBORN = f"trap '' TERM; {FAMILY}"


@pytest.fixture
def log(tmp_path):
    with (tmp_path / "log").open("ab+") as file:
        yield file


def first_line(log):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        log.seek(0)
        if (line := log.readline()).endswith(b"\n"):
            return line.decode()
        time.sleep(0.02)
    raise TimeoutError


def pids(log):
    return [int(pid) for pid in first_line(log).split()]


@pytest.mark.parametrize("script", [FAMILY, STUBBORN])
def test_stopping_ends_the_program_and_its_children(log, script):
    with Tethered(["sh", "-c", script], log, grace_seconds=0.2) as program:
        family = pids(log)
        assert program.is_running
        assert survivors(family, seconds=0) == family
    assert not program.is_running
    assert survivors(family) == []


def test_they_die_with_a_parent_that_is_killed(log):
    script = (
        "import sys, time; from knockon.adapters.tether import Tethered;"
        "Tethered(['sh', '-c', sys.argv[1]], sys.stdout.buffer, grace_seconds=0.2); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script, STUBBORN], stdout=log) as parent:
        try:
            family = pids(log)
        finally:
            parent.kill()
    assert survivors(family) == []


def test_a_program_that_exits_takes_its_children_along(log):
    with Tethered(["sh", "-c", "sleep 600 & echo $!; exit 3"], log):
        assert survivors(pids(log)) == []
    log.seek(0)
    assert b"sh exited with status 3" in log.read()


def test_a_missing_program_is_named_in_the_log(log, tmp_path):
    with Tethered([str(tmp_path / "absent")], log):
        assert "absent cannot be started" in first_line(log)
