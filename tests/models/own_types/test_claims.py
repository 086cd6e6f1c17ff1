import pytest

from knockon.models.own_types.claims import claims
from knockon.models.own_types.phrases import example_phrase
from knockon.models.own_types.words import WordFinder
from knockon.models.reader.reading import Event


def span(text, words):
    return words and (text.index(words), text.index(words) + len(words))


def events_in(text, *events):
    return [Event(span(text, trigger), kind, thing=span(text, thing)) for trigger, kind, thing in events]


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("sewage", "SEWAGE here, and Sewage there", ["SEWAGE", "Sewage"]),
        ("leak", "It leaked, and leaks are leaking", ["leaked", "leaks", "leaking"]),
        ("Batteries", "one battery", ["battery"]),
        ("rat", "rates, a pirate and two rats", ["rats"]),
        ("boil notice", "Boil-notices, #BoilNotice and #boilnotice", ["Boil-notices", "BoilNotice", "boilnotice"]),
        ("boil notice", "Bring it to the boil. Notice the steam", []),
        ("sewage", "@sewage https://example.org/sewage #SewageSpill", ["Sewage"]),
        ("desague", "los desagües", ["desagües"]),
        ("污水", "街上有污水了", ["污水"]),
        ("e.coli", "excoli and E. coli", ["E. coli"]),
        ("(a+)+$", "aaaa", []),
    ],
)
def test_words_are_found_as_words(word, text, found):
    assert [text[slice(*match.span)] for match in WordFinder({"own": [word]}).find(text)] == found


def test_the_longer_phrase_wins():
    finder = WordFinder({"a": ["gas"], "b": ["gas station"], "c": ["station wagon fire"]})
    assert [match.type for match in finder.find("Gas at the gas station; a gas station wagon fire")] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "event", "group", "outcome"),
    [
        ("Sewage everywhere", ("Sewage", "flood", None), "secondary", "retyped"),
        ("Raw sewage is leaking", ("leaking", "spill", "Raw sewage"), "secondary", "retyped"),
        ("A sewage leak, and more sewage", ("leak", "spill", None), "secondary", "retyped"),
        ("The sewage plant reopened", ("reopened", "recovery", "sewage plant"), "secondary", None),
        ("The sewage plant reopened", ("reopened", "recovery", "sewage plant"), "response", "retyped"),
        ("Two sewage workers died", ("died", "death", "Two sewage workers"), "people", None),
        ("The sewage plant flooded", ("flooded", "flood", "sewage plant"), "secondary", "added"),
        ("Road closed. Sewage and more sewage", ("closed", "road_closure", "Road"), "secondary", "added"),
    ],
)
def test_what_a_word_does_to_the_event_beside_it(text, event, group, outcome):
    found = claims(text, events_in(text, event), WordFinder({"own": ["sewage"]}).find(text), {"own": group})
    assert found.retyped == ({0: "own"} if outcome == "retyped" else {})
    assert len(found.added) == (outcome == "added")


def test_an_example_is_about_the_marked_event_and_never_its_cause():
    text = "The flood toppled 2 Bridges"
    events = events_in(text, ("flood", "flood", None), ("toppled", "infrastructure_damage", "2 Bridges"))
    for marked in (None, "toppled", "Bridges"):
        assert example_phrase(text, span(text, marked), events, "damage") == ("bridges toppled", events[1])
    assert example_phrase(text, None, events, "hazard") == ("flood", events[0])
    assert example_phrase(text, None, events[:1], "damage") is None
    assert example_phrase(text, span(text, "Bridges"), events[:1], "damage") == ("bridges", None)
