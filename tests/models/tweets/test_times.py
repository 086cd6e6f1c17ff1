from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.tweets.times import find_times

# A Sunday in UTC, and 21:00 on Saturday in Texas.
POSTED = datetime(2017, 8, 27, 2)
TEXAS = ZoneInfo("America/Chicago")


def times(text, posted_at=POSTED, zone=TEXAS):
    shown = {"day": "%Y-%m-%d", "hour": "%Y-%m-%d %H:%M"}
    found = find_times(text, posted_at, zone)
    return {text[m.start : m.end]: m.moment and m.moment.strftime(shown[m.grain]) for m in found}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Landfall tonight", {"tonight": "2017-08-26"}),
        ("Last night and tomorrow morning", {"Last night": "2017-08-25", "tomorrow morning": "2017-08-27"}),
        ("It flooded on Monday", {"Monday": "2017-08-21"}),
        ("It will be closed until Thursday", {"Thursday": "2017-08-31"}),
        ("No classes Tue and Fri", {"Tue": "2017-08-29", "Fri": "2017-09-01"}),
        ("last Saturday, not next Saturday", {"last Saturday": "2017-08-19", "next Saturday": "2017-09-02"}),
        ("Aug. 27th or 3 September", {"Aug. 27th": "2017-08-27", "3 September": "2017-09-03"}),
        ("Like August 29, 2005", {"August 29, 2005": "2005-08-29"}),
        ("By Jan 5", {"Jan 5": "2018-01-05"}),
        ("8/29, 28/8/17, 2017-08-30", {"8/29": "2017-08-29", "28/8/17": "2017-08-28", "2017-08-30": "2017-08-30"}),
        ("As of 5pm CDT", {"5pm CDT": "2017-08-26 22:00"}),
        ("Warning until 745 AM", {"745 AM": "2017-08-27 12:45"}),
        ("Update 06:30 IST", {"06:30 IST": "2017-08-27 01:00"}),
        ("Sunday, Aug 27 at 5:30 p.m. ET", {"Sunday, Aug 27 at 5:30 p.m. ET": "2017-08-27 21:30"}),
        ("Curfew tonight at 1am", {"tonight at 1am": "2017-08-27 06:00"}),
        ("Dark since midnight", {"midnight": "2017-08-26 05:00"}),
        ("3 hours ago, two days ago", {"3 hours ago": "2017-08-26 23:00", "two days ago": "2017-08-24"}),
        ("Open 24/7, 1/2 full, 5 may die, Feb 30, I am 5 amps short", {}),
        ("Sat in the Sun with USA Today @today https://t.co/5pm", {}),
    ],
)
def test_expressions(text, expected):
    assert times(text) == expected


def test_without_a_zone_no_hour_is_guessed():
    assert times("Shut at 5pm", zone=None) == {"5pm": "2017-08-27"}
    assert times("Shut at 5pm CDT", zone=None) == {"5pm CDT": "2017-08-26 22:00"}


def test_without_a_posting_time_only_whole_dates_resolve():
    found = times("today; 5pm CDT; Aug 27; an hour ago; 27 Aug 2017", posted_at=None)
    assert found == {"today": None, "5pm CDT": None, "Aug 27": None, "an hour ago": None, "27 Aug 2017": "2017-08-27"}


PIECES = "Feb 29 0 31 12 5pm midnight CT 2017 2017-13-00 0/0 9/31/99 Sun Friday last tonight at and hours ago , İ"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES.split())).map(" ".join),
    st.none() | st.datetimes(datetime(2006, 1, 1), datetime(2040, 1, 1)),
    st.sampled_from([None, TEXAS]),
)
def test_mentions_are_ordered_apart_and_naive(text, posted_at, zone):
    found = find_times(text, posted_at, zone)
    assert all(first.end <= second.start for first, second in pairwise(found))
    assert all(m.start < m.end and (m.moment is None or m.moment.tzinfo is None) for m in found)
