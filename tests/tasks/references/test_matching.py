"""The semantic matcher with its real encoder, through the lake."""

from types import SimpleNamespace

import polars as pl
import pytest

from knockon.adapters.hub.models import resolve_revision
from knockon.adapters.lake.lake import Lake
from knockon.data_contracts.errors import KnockonError
from knockon.models.matching.encoder import SentenceEncoder
from knockon.models.matching.semantic import SemanticMatcher
from knockon.tasks.references.matchers import ENCODER, matchers_for

SAME, OPPOSITE = False, True
CASES = [
    ("reduced CO₂ emissions", "carbon dioxide emissions", OPPOSITE),
    ("Release of CO2", "carbon dioxide emissions", SAME),
    ("CO2 concentration", "carbon dioxide emissions", None),
    ("rising ocean temperatures", "ocean warming", SAME),
    ("ocean cooling", "ocean warming", OPPOSITE),
    ("Human activity", "human activities", SAME),
    ("renal damage", "kidney damage", SAME),
    ("liver damage", "kidney damage", None),
    ("type 1 diabetes", "type 2 diabetes", None),
    ("downstream pollution", "upstream pollution", None),
    ("oil", "oil prices", None),
    ("a fall in the price of oil", "oil prices", OPPOSITE),
    ("renewable energy use", "energy use", None),
    ("falling unemployment", "unemployment", OPPOSITE),
    ("less FDI", "foreign direct investment", OPPOSITE),
    ("饥饿", "降雪", None),
    ("", "unemployment", None),
]
EVENTS = [event for event, _, _ in CASES]
EDGES = pl.DataFrame({"cause": [known for _, known, _ in CASES], "effect": "…"})


def matcher_for(name, lake, key, revision_of):
    reference = SimpleNamespace(step=SimpleNamespace(key=key), is_mined=False, max_steps=None)
    return next(matchers_for([name], lake, reference, revision_of))


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    lake, revision = Lake(tmp_path_factory.mktemp("lake [1]")), resolve_revision(ENCODER)
    return lambda reference_key: matcher_for("semantic", lake, reference_key, lambda _: revision)


def test_matches(matcher):
    found = matcher("first").match(EVENTS, EDGES)
    said = {event: [(match.reference_event, match.is_opposite) for match in found[event]] for event in found}
    assert said == {event: [(known, kind)] for event, known, kind in CASES if kind is not None}


def test_nothing_is_computed_twice(matcher, monkeypatch):
    first = matcher("first").match(EVENTS, EDGES)
    monkeypatch.delattr(SentenceEncoder, "__call__")
    assert matcher("edited").match(EVENTS, EDGES) == first  # from stored vectors
    monkeypatch.delattr(SemanticMatcher, "match")
    assert matcher("first").match(["renal damage", "oil"], EDGES) == {"renal damage": first["renal damage"]}
    assert matcher("unseen").match([], EDGES) == {}


def test_an_encoder_that_cannot_be_had(tmp_path):
    def unreachable(_):
        raise KnockonError("no hub")

    with pytest.raises(KnockonError, match='matchers = \\["fuzzy"\\]'):
        matcher_for("semantic", Lake(tmp_path), "key", unreachable)
    assert matcher_for("fuzzy", Lake(tmp_path), "key", unreachable).name == "fuzzy"
