import pytest

from knockon.api import InputError, read


def test_a_post_has_its_events_links_places_and_language():
    [post, empty] = read(["Hurricane Nadia has cut power to 40,000 customers in Mobile", ""])
    [link] = post.links
    assert (link.cause.type, link.cause.group, link.cause.name) == ("cyclone", "hazard", "Nadia")
    assert (link.effect.type, link.effect.status, link.effect.thing) == ("power_outage", "reported", "40,000 customers")
    assert post.text[slice(*link.cause.span)] == link.cause.trigger == "Hurricane"
    assert (post.places, post.language) == (("Mobile",), "en")
    assert (empty.events, empty.language) == ((), None)


@pytest.mark.parametrize(
    ("texts", "keys", "message"),
    [
        ("one text", {}, "list of texts"),
        (["fine", float("nan")], {}, "Item 1 is a float"),
        (["fine"], {"threshold": 50}, "from 0 to 1"),
        (["fine"], {"saved": "absent"}, "no readable classifier.json"),
    ],
)
def test_bad_arguments_are_refused(texts, keys, message):
    with pytest.raises(InputError, match=message):
        read(texts, **keys)
