import numpy as np
import pytest

from knockon.models.tweets.globe import distance_km
from knockon.models.tweets.precedence import Sightings, latest_nearby


def sightings(random, count, centre, spread):
    positions = np.clip(centre + random.normal(0, spread, (count, 2)), [-90, -360], [90, 360])
    positions[:, 1] = (positions[:, 1] + 180) % 360 - 180
    return Sightings(random.integers(3, size=count), random.integers(60, size=count), positions)


@pytest.mark.parametrize(
    ("centre", "spread", "radius_km"),
    [((30, -95), 1, 50), ((-17, 180), 0.5, 30), ((89.9, 0), 0.3, 10), ((0, 0), 0.005, 0.3), ((0, 0), 90, 20_000)],
)
def test_it_agrees_with_trying_every_pair(centre, spread, radius_km):
    random = np.random.default_rng(0)
    known, wanted = sightings(random, 300, centre, spread), sightings(random, 200, centre, spread)
    expected = []
    for kind, time, position in zip(wanted.types, wanted.times, wanted.positions, strict=True):
        near = distance_km(known.positions, position[None]) <= radius_km
        fit = np.flatnonzero(near & (known.types == kind) & (time - 10 <= known.times) & (known.times < time))
        expected.append(max(fit, key=lambda row: (known.times[row], row), default=-1))
    assert latest_nearby(known, wanted, 10, radius_km).tolist() == expected
    assert 20 < np.count_nonzero(np.array(expected) >= 0) < 200


def test_a_quarter_of_the_equator():
    assert distance_km(np.array([[0.0, 0]]), np.array([[0.0, 90]])) == pytest.approx([10_008], abs=1)
