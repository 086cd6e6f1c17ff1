from datetime import datetime

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from knockon.models.cast.features import event_vectors, temporal_features, tweet_spatial_features
from knockon.models.classifiers.corpus import Embeddings
from tests.models.cast.corpora import HOUSTON, NOWHERE, make_corpus


def test_an_event_mixes_its_trigger_with_its_text():
    embeddings = Embeddings(np.array([[0, 0], [10, 0.0]]), np.array([[0, 10.0]]), rows=np.array([[1, 0]]))
    assert event_vectors(embeddings, np.array([0]), 0.7).tolist() == [approx([7, 3])]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1)))
def test_temporal_features_follow_the_calendar(time):
    [features] = temporal_features(np.array([time.replace(microsecond=0)], dtype="datetime64[s]"))
    assert features == approx([time.hour / 24, time.weekday() / 7, time.month / 12, time.day / 31])


def test_an_unknown_time_gives_zeros():
    assert temporal_features(np.array(["NaT"], dtype="datetime64[s]")).tolist() == [[0, 0, 0, 0]]


def test_spatial_features_tell_metadata_from_mentions():
    corpus = make_corpus(
        ["2017-08-27"] * 4,
        [0],
        positions=[(45, -90), NOWHERE, NOWHERE, NOWHERE],
        mentions=[(1, 0, NOWHERE), (1, 1, HOUSTON), (2, 0, NOWHERE)],
    )
    expected = [[1, 0, 0, 0, 0.5, -0.5], [0, 1, 0.4, 1, 0, 0], [0, 1, 0.2, 0, 0, 0], [0] * 6]
    np.testing.assert_allclose(tweet_spatial_features(corpus), expected)
