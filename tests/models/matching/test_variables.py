import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.matching.abbreviations import Abbreviations
from knockon.models.matching.variables import read_event


@pytest.mark.parametrize(
    ("text", "variable", "sign"),
    [
        ("Reduced CO₂ emissions", "carbon dioxide emissions", -1),
        ("a rapid rise in wages", "wages", 1),
        ("Contributes to flooding", "flooding", 1),
        ("reduced loss of topsoil", "topsoil", 1),
        ("slowing down of inflation", "inflation", -1),
        ("ocean cooling", "ocean temperature", -1),
        ("food insecurity", "food security", -1),
        ("worsening drought", "drought", 1),
        ("worsening air quality", "air quality", -1),
        ("low-carbon steel", "low carbon steel", 1),
        ("loss aversion", "loss aversion", 1),
        ("losses to farmers", "losses to farmers", 1),
        ("migration due to lower yields", "migration due to yields", 1),
        ("losses", "losses", 1),
    ],
)
def test_variable_and_direction(text, variable, sign):
    event = read_event(text)
    assert (event.variable.text, event.sign) == (variable, sign)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.text("aB1₂-−_(). é’<", max_size=30)
    | st.lists(st.sampled_from(["less", "of", "in", "-", "loss", "up", "no", "(ab)", "a", "b", "to"])).map(" ".join)
)
def test_any_text_can_be_read(text):
    assert read_event(Abbreviations([text.lower()]).spell_out(text)).sign in (1, -1)


@pytest.mark.parametrize(
    ("text", "spelled_out"),
    [
        ("raised ldl", "raised low density lipoprotein"),
        ("less FDI", "less foreign direct investment"),
        ("Foreign direct investment (FDI)", "Foreign direct investment"),
        ("more CAP", "more CAP"),  # two events have these initials
        ("AIR quality", "AIR quality"),  # a word of the reference
        ("exports (Chile)", "exports (Chile)"),
    ],
)
def test_abbreviations_come_from_the_reference(text, spelled_out):
    reference = ["low-density lipoprotein (ldl)", "foreign direct investment", "annual interest returns", "air"]
    reference += ["common agricultural policy", "community acquired pneumonia"]
    assert Abbreviations(reference).spell_out(text) == spelled_out
