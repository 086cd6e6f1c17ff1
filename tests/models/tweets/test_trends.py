import numpy as np

from knockon.models.tweets.trends import Spans, holes, without_holes


def test_an_unchanged_share_is_seldom_called_a_trend():
    draw = np.random.default_rng(0)
    times = np.sort(48 * draw.random(3000) ** 2)
    sources = (draw.random(3000) < times / 48).astype(int)
    spans = Spans(times, sources)
    trends = [spans.trend(np.flatnonzero(draw.random(3000) < 0.01 + 0.05 * sources)).trend for _ in range(400)]
    assert sum(trend in ("growing", "fading") for trend in trends) <= 0.07 * 400


def test_quiet_nights_and_a_thin_tail_are_no_holes():
    draw = np.random.default_rng(0)
    days = [24 * day + 16 * draw.random(400 // 2**day) for day in range(9)]
    assert holes(np.sort(np.concatenate(days))) == []
    assert holes(np.empty(0)) == []


def test_a_short_outage_of_a_busy_collector_is_a_hole():
    times = np.concatenate([np.arange(0, 30, 0.005), np.arange(33, 60, 0.005)])
    [(before, after)] = holes(times)
    assert (round(times[before]), times[after]) == (30, 33)
    assert np.diff(without_holes(times, [(times[before], times[after])])).max() < 0.006
