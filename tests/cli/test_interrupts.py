"""Wherever Ctrl-C or SIGTERM falls, the work stops, and it counts as an interruption and no failure."""

import os
import signal
import threading
from contextlib import contextmanager

import pydantic
import pytest

from knockon import api
from knockon.adapters import duck
from knockon.adapters.interrupts import interruptible, interruptible_by_ctrl_c
from knockon.flows import dispatch, ledger

ENDLESS = "SELECT sum(hash(range)) FROM range(begun())"
PATIENCE_SECONDS = 30
# Either the calling thread or one of DuckDB's takes a query, at random, and only the second kind runs on.
TRIES = 12


@pytest.fixture(autouse=True)
def python_handles_ctrl_c():
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@contextmanager
def ctrl_c_during_the_query(monkeypatch):
    """Fails if the query had to be stopped by force."""
    connect, timers, forced = duck.connect, [], []

    def watched(**config):
        connection = connect(**config)

        def begun():
            if not timers:
                timers.append(threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]))
                timers.append(threading.Timer(PATIENCE_SECONDS, lambda: (forced.append(True), connection.interrupt())))
                for timer in timers:
                    timer.start()
            return 10**15

        return connection.create_function("begun", begun, [], "BIGINT")

    try:
        with monkeypatch.context() as patch:
            patch.setattr(duck, "connect", watched)
            yield
    finally:
        for timer in timers:
            timer.cancel()
    assert not forced


@pytest.fixture
def empty(bare_project):
    bare_project.settings = {}
    bare_project.run()
    return bare_project


@pytest.mark.parametrize("target", [None, "rows.csv", "rows.parquet"])
def test_ctrl_c_stops_a_long_query(empty, monkeypatch, target):
    command = ("export", "query", ENDLESS, "--to", empty.folder / target) if target else ("sql", ENDLESS)
    for _ in range(TRIES):
        with ctrl_c_during_the_query(monkeypatch):
            outcome = empty.knockon(*command)
        assert outcome.status == 130 and "Interrupted" in outcome.err
    assert list(empty.folder.glob("*rows*")) == []


def test_ctrl_c_stops_a_long_query_of_the_python_api(empty, monkeypatch):
    results = api.run(empty.file, home=empty.home)
    for _ in range(TRIES):
        with ctrl_c_during_the_query(monkeypatch), pytest.raises(KeyboardInterrupt):
            results.sql(ENDLESS)
    assert results.sql("SELECT 1").item() == 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_programs_own_handler_is_left_alone():
    seen = []
    signal.signal(signal.SIGINT, lambda number, _: seen.append(number))
    with interruptible_by_ctrl_c():
        signal.raise_signal(signal.SIGINT)
    assert seen == [signal.SIGINT]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    ("owner", "method"), [(ledger.Run, "draw_plan"), (dispatch.Dispatcher, "run_flows")], ids=["planning", "flow"]
)
def test_an_interrupt_that_a_library_wraps_is_no_failure(project, monkeypatch, number, owner, method):
    class Signalled(pydantic.BaseModel):
        @pydantic.model_serializer
        def _serialize(self):
            signal.raise_signal(number)

    monkeypatch.setattr(owner, method, lambda *_: Signalled().model_dump())
    assert "Interrupted" in project.run(expect=130).err
    assert project.sql("SELECT status FROM runs") == [("interrupted",)]


def test_an_error_after_an_earlier_interrupt_is_still_an_error():
    with pytest.raises(KeyboardInterrupt), interruptible(signal.SIGINT):
        signal.raise_signal(signal.SIGINT)
    with pytest.raises(ZeroDivisionError), interruptible(signal.SIGINT):
        divmod(1, 0)
