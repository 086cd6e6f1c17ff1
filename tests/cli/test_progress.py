import io
import sys
import threading

from knockon.cli import progress
from knockon.cli.progress import ProgressDisplay


class Stream(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty = lambda: is_terminal
        self.said_more = threading.Event()

    def write(self, text):
        written = super().write(text)
        if "and 20 more" in text:
            self.said_more.set()
        return written


def watched(monkeypatch, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream := Stream(is_terminal))
    return stream


def test_a_log_gets_no_line_for_brief_activities_and_calls_no_long_one_done(monkeypatch):
    log = watched(monkeypatch, is_terminal=False)
    with ProgressDisplay() as display:
        for number in range(100):
            display.progress(f"shard {number}", 0)
            display.progress(f"shard {number}", 1)
        assert log.getvalue() == ""
        monkeypatch.setattr(progress, "WORTH_A_LINE_SECONDS", 0)
        display.progress("train \x1b[2J", 0)
        display.progress("train \x1b[2J", 1)
    assert log.getvalue().startswith("train \\x1b[2J: ended after ")


def test_a_log_names_what_is_still_going_though_it_reports_nothing(monkeypatch):
    log = watched(monkeypatch, is_terminal=False)
    monkeypatch.setattr(progress, "LOG_EVERY_SECONDS", 0.01)
    with ProgressDisplay() as display:
        for number in range(30):
            display.progress(f"shard {number}", 0.25)
        assert log.said_more.wait(60)
    assert "shard 9: 25% after" in log.getvalue()
    assert "shard 10" not in log.getvalue()


def test_a_terminal_shows_ten_bars_and_drops_those_that_end(monkeypatch):
    terminal = watched(monkeypatch, is_terminal=True)
    with ProgressDisplay() as display:
        for number in range(32):
            display.progress(f"shard {number:02}", 0.5)
        for number in range(2):
            display.progress(f"shard {number:02}", 1)
    last_frame = terminal.getvalue().rpartition("and 20 more")[0].rpartition(" more")[2]
    assert [number for number in range(32) if f"shard {number:02}" in last_frame] == list(range(2, 12))
