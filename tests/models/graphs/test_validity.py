import pytest

from knockon.models.graphs import validity
from knockon.models.graphs.validity import Match, Reference, fuzzy_matches
from knockon.models.graphs.verdicts import unsigned_verdicts

REFERENCE = Reference(
    [
        ("Emissions", "warming"),
        ("warming", "Drought"),
        ("drought", "fires"),
        ("fires", "drought"),
        ("tax", "cuts"),
    ]
)


@pytest.mark.parametrize(
    ("cause", "effect", "verdict"),
    [
        ("EMISSION", "droughts", "valid"),
        ("warming", "emissions", "invalid"),
        ("drought", "fires", "invalid"),  # a reverse path outweighs a forward one
        ("fires", "fires", "no_path"),  # even on a cycle, no event reaches itself
        ("tax", "warming", "no_path"),
        ("volcanoes", "warming", "unmatched"),
    ],
)
def test_verdicts(cause, effect, verdict):
    matches = fuzzy_matches([cause, effect], REFERENCE)
    [judgement] = unsigned_verdicts([(cause, effect)], matches, REFERENCE).values()
    assert (judgement.reason or judgement.verdict) == verdict


def test_the_threshold_is_inclusive_and_batches_change_nothing(monkeypatch):
    monkeypatch.setattr(validity, "SCORES_AT_ONCE", 1)
    assert fuzzy_matches(["cut?", "cu??", "", "Tax"], REFERENCE) == {
        "cut?": (Match("cuts", 0.75),),
        "Tax": (Match("tax", 1.0),),
    }


def test_nothing_to_match():
    assert fuzzy_matches([], REFERENCE) == fuzzy_matches(["tax"], Reference([])) == {}
