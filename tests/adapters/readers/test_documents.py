import random

import pytest

from knockon.adapters.readers.documents.sentences import read_sentences
from knockon.data_contracts.errors import InputError
from knockon.models.mining.hazards import event_type
from knockon.models.mining.statements import Statement, confidence, plain

FIRST = (
    "Frost kills the buds of early apples (Ames et al., 2020), e.g. in Kent and in the other fruit-growing counties."
)
SECOND = "Prices then rise by 2.5 per cent. (high confidence)"
CITED = "Ames, B. and C. Doe, 2020: Frost causes losses in orchards. Fruit, 3, 1-9."
CAPTION = "Figure 2. Frost causes losses in every year."
TEXT = f"""Orchards

{FIRST[:75]}
{FIRST[75:]} {SECOND}

{CAPTION}

1990 12.5 13.1 14.0 2.2 9.9.

References

{CITED}
Late frosts harm the pears of the south. A report of the growers.
"""


def pdf(*pages):
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for page in pages:
        lines = "".join(f"({line})'" for line in page.splitlines())
        stream = f"BT/F1 8 Tf 12 TL 40 760 Td {lines} ET"
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        resources = "/Resources<</Font<</F1 3 0 R>>>>/MediaBox[0 0 612 792]"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


FORMS = {
    "a.txt": (TEXT.replace("\n", "\r\n").encode("utf-16"), "paragraph 2"),
    "a.md": (TEXT.replace("Orchards", "# Orchards").replace("References", "## References"), "paragraph 1"),
    "a.pdf": (pdf("Cover", TEXT), "page 2"),
    "a.HTML": (
        f"""<nav><p>Menus cause clicks.</p></nav><h1>Orchards</h1><div><p id="s1">{FIRST}<sup><a href="#n">4</a></sup>
        <i>{SECOND}</i></p><p class="Caption">Frost causes losses.</p><p>{CAPTION}</p></div>
        <table><tr><th>Reference<td>12.5 13.1</table><p>{CITED}</p><h2>References</h2><p>Frosts harm the pears.</p>""",
        "paragraph s1",
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_running_sentences_alone(save, name):
    content, place = FORMS[name]
    assert read_sentences(save(name, content)).kept == [(FIRST, place), (SECOND, place)]


@pytest.mark.parametrize("seed", range(3))
def test_no_word_of_a_paragraph_is_lost_or_doubled(save, seed):
    rng = random.Random(seed)
    tags = [("<b>", "</b>"), ("<span>", "</span>"), ("<a href='x'>", "</a>"), ("", "")]
    sentences = [
        f"The frost number {rng.randrange(99)} harms the trees {rng.choice(['(Ames, 2020)', 'badly'])}."
        for _ in range(40)
    ]
    marked = (" ".join(word.join(rng.choice(tags)) for word in one.split()) for one in sentences)
    page = "<div>" + "".join(one.join(rng.choice([("<p>", "</p>"), (" ", " "), ("<div>", "</div>")])) for one in marked)
    assert [text for text, _ in read_sentences(save("a.html", page)).kept] == sentences


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.pdf", "not one", "cannot be read"), ("a.pdf", pdf(""), "OCR"), ("a.html", "<div>" * 20_000, "never closed")],
    ids=["damaged", "scanned", "deep"],
)
def test_bad_documents_get_a_message(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_sentences(save(name, content))


def test_each_statement_has_the_confidence_that_follows_it():
    sentence = "Heat harms crops (very high confidence) (Ames, 2020), and fog slows ships (low confidence) {4.2}."
    assert plain(sentence) == "Heat harms crops, and fog slows ships."
    found = [confidence(sentence, Statement(*ends, "negative")) for ends in (("Heat", "crops"), ("fog", "ships"))]
    assert found == ["very high confidence", "low confidence"]


@pytest.mark.parametrize(
    ("event", "sign", "expected"),
    [
        ("Snowmelt Flooding", 1, "flood"),
        ("Gravitational Mass Movement (‘Landslide’)", 1, "landslide"),
        ("increased risk of wildfires in the west", 1, "wildfire"),
        ("flood protection", 1, None),
        ("floods", -1, None),
        ("crop yields", -1, "crop_loss"),
        ("reduced crop yields", 1, "crop_loss"),
        ("crop yields", 1, None),
        ("damage to roads", 1, "infrastructure_damage"),
        ("tree mortality", 1, None),
    ],
)
def test_a_references_events_as_types(event, sign, expected):
    assert event_type(event, sign) == expected
