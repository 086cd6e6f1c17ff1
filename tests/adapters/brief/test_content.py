import shutil
from datetime import datetime
from functools import cache
from types import SimpleNamespace

import duckdb
import pytest

from knockon.adapters.brief import topics
from knockon.adapters.brief.composing import compose
from knockon.adapters.brief.content import citations
from knockon.adapters.brief.details import Details
from knockon.adapters.brief.evidence import Evidence
from knockon.adapters.brief.findings import Post, read_findings
from knockon.adapters.brief.since import moment_of
from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.warehouse.seal import Seal
from knockon.cli.main import main
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.event_types import GROUP_OF
from knockon.models.reader import measured


@pytest.fixture(scope="module")
def brief_of(workspace):
    return cache(lambda *corpora, **options: compose(workspace, corpora, **options))


def cell(brief, title, column=0):
    return next(row.cells[column] for section in brief.sections for row in section.rows if row.title == title)


def said(cell):
    return {label: [claim.text for claim in claims] for label, claims in cell.lists().items()}


def note(brief, label):
    return next(note.text for note in brief.notes if note.label == label)


def test_every_type_has_a_place():
    assert {*topics.ROW_TYPES, *topics.COUNTED_ONLY} == set(GROUP_OF) - {"impact", "other"}


def test_a_row_says_how_many_where_since_when_and_why(brief_of):
    power = cell(brief_of("gale"), "Power out")
    assert (power.count, power.trend) == ("6 posts", "growing ×1.4–3.1")
    assert power.state == "6 authors, since 9 Oct, last 10 Oct"
    assert said(power) == {
        "Figures": ["500–800 customers on 9 Oct → 4,000 on 10 Oct"],
        "Where": ["Tampa, Florida (4)"],
        "Cause": ["flood (4)"],
        "Expected": ["1"],
        "Denied": ["1"],
    }


def test_jokes_questions_and_far_posts_are_not_cited(brief_of):
    texts = [one.text for one in citations(brief_of("gale")) if one.claim.startswith("Reported: power outage")]
    assert texts
    assert all(text.startswith("Utility counts") for text in texts)


def test_a_figure_cites_a_post_that_states_it(brief_of):
    cited = {one.claim: one.text for one in citations(brief_of("gale"))}
    assert "800 customers" in cited["Reported: power outage, with the figure 800 customers"]


def test_a_rare_and_grave_report_is_not_buried(brief_of):
    water = cell(brief_of("gale"), "Water out or unsafe")
    assert said(water)["What"] == ["boil notice"]
    assert sorted(quote.text[:8] for quote in water.quotes()) == ["Boil not", "The taps"]
    assert said(cell(brief_of("gale"), "Spills, contamination"))["What"] == ["Norvex plant"]


def test_the_dead_are_not_listed(brief_of):
    assert said(cell(brief_of("gale"), "Deaths")) == {"Figures": ["3 people on 9 Oct"]}


def test_corpora_of_different_experiments_share_a_brief(workspace, brief_of, tmp_path):
    apart = Workspace.at(tmp_path)
    shutil.copy(workspace.database, apart.database)
    with duckdb.connect(apart.database) as database:
        database.execute("UPDATE store.tweets SET bundle_id = CASE corpus WHEN 'gale' THEN 1 ELSE 2 END")
        database.execute(
            "UPDATE store.shown_bundles SET bundle_id = CASE experiment WHEN 'study' THEN 1 ELSE 2 END "
            "WHERE table_name = 'tweets'"
        )
    Seal.of(apart.database, "made by a test").write(apart.seal)
    assert compose(apart, ["gale", "thaw"], experiment="study") == brief_of("gale", "thaw")


def test_the_heading_names_the_region_and_its_towns_do_not_repeat_it(brief_of):
    assert brief_of("slide").subjects[0].extent.endswith("Region: Florida, United States")
    assert said(cell(brief_of("slide"), "Roads closed"))["Where"] == ["Tampa"]


def test_lifelines_with_no_report_are_accounted_for(brief_of):
    lifelines = brief_of("gale").sections[0]
    *rows, silent = lifelines.rows
    assert len(rows) + len(silent.cells[0].state.split(";")) == 12
    assert "does not mean working" in silent.cells[0].state
    fuel = cell(brief_of("gale"), "Fuel short")
    assert (fuel.state, said(fuel)) == ("No reports", {"Expected": ["1"]})


def test_holes_sampling_and_languages_are_told(brief_of):
    brief = brief_of("gale")
    assert cell(brief, "Spills, contamination").state == "by 10 Oct (after a hole)"
    assert "No posts from 9 Oct 17:00 to 10 Oct 11:00" in note(brief, "Holes")
    assert "1 post in languages that were not measured (tl)" in note(brief, "Holes")
    assert "a sample of 1 in 10" in brief.subjects[0].extent


def test_chains_come_first_and_single_cascades_make_up_the_rest(brief_of):
    chain, *singles = brief_of("gale").subjects[0].chains
    assert chain.events == ("flood", "power outage", "water out or unsafe")
    assert chain.steps[1].citation.text.startswith("Boil notice")
    assert [single.events for single in singles] == [("flood", "spill or contamination")]


def test_only_stated_links_of_the_first_classifier_count(brief_of):
    assert [chain.events for chain in brief_of("thaw").subjects[0].chains] == [("flood", "road closure")]
    assert [chain.events for chain in brief_of("slide").subjects[0].chains] == [("landslide", "road closure")]


def test_how_sure_prefers_a_review_and_lends_no_other_model_the_readers_figures(brief_of):
    reports, links = f"{measured.REPORT_PRECISION:.0%} of its reports", f"{measured.LINK_PRECISION:.0%} of its links"
    ready, reviewed, other = (note(brief_of(corpus), "How sure") for corpus in ("gale", "thaw", "slide"))
    assert f"{reports} and {links}" in ready
    assert "knockon review gale --sample 100" in ready
    assert "80% of 50 reports were right (95% interval 67%–89%)" in reviewed
    assert links in reviewed
    assert reports not in reviewed
    assert "has not been measured" in other
    assert "model-labelled" not in other


def test_two_corpora_stand_side_by_side_with_shares(brief_of):
    brief = brief_of("gale", "thaw")
    assert cell(brief, "Roads closed", 1).count == "1 post (50%)"
    assert cell(brief, "Power out", 1).state == "No reports"


def test_personal_details_are_masked_even_in_pieces(brief_of):
    for detail in ("JaneRoe", "4512", "555-0142"):
        assert detail not in repr(brief_of("gale"))
        assert detail in repr(brief_of("gale", unmasked=True))
    assert "javascript:alert" not in repr(brief_of("gale", unmasked=True))


def test_since_says_what_is_new(brief_of):
    brief = brief_of("gale", since="6h")
    assert brief.sections[0].title == "New since 10 Oct 2024 10:00 UTC"
    assert {row.title: said(row.cells[0]) for row in brief.sections[0].rows} == {
        "First reported": {"": ["spill or contamination (1)"]},
        "Changed figures": {"Power out": ["500–800 customers on 9 Oct → 4,000 on 10 Oct"]},
        "New things": {"Water out or unsafe": ["boil notice"], "Spills, contamination": ["Norvex plant"]},
        "New places": {"Water out or unsafe": ["Largo, Florida"]},
        "New chains": {"": ["flood → power outage → water out or unsafe"]},
    }
    assert "2 new" in cell(brief, "Power out").state
    assert [row.title for row in brief_of("gale", since="2025-01-01").sections[0].rows] == ["Nothing new"]


@pytest.fixture(scope="module")
def gale(workspace):
    return read_findings(workspace, ["gale"], None)[0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2024-10-09", "2024-10-09"),
        ("2024-10-09T18:00Z", "2024-10-09 18:00"),
        ("2024-10-09 18:00-05:00", "2024-10-09 23:00"),
        ("9 Oct 6pm UTC+2", "2024-10-09 16:00"),
        ("October 9, 2024", "2024-10-09"),
        ("25/09/2024", "2024-09-25"),
        ("October", "2024-10-01"),
        ("06:00", "2024-10-10 06:00"),
        ("18:00", "2024-10-09 18:00"),
        ("1.5 days", "2024-10-09 04:00"),
    ],
)
def test_times_as_people_type_them(gale, typed, meant):
    assert moment_of(typed, gale) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    "typed", ["", "12", "soon", "9/10/2024", "9 Oct 18:00 CST", "99999999999d", "2024-13-45", "Monday"]
)
def test_a_doubtful_time_is_refused(gale, typed):
    with pytest.raises(InputError, match="Give"):
        moment_of(typed, gale)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("gael --to b.md", "Did you mean 'gale'?"),
        ("unread --to b.md", "has not been scored"),
        ("older --to b.md", "has no impacts yet"),
        ("gale gale --to b.md", "named twice"),
        ("gale --to b.pdf", "End it in .html or .md"),
        ("gale --experiment none --to b.md", "Choose from: study, twin"),
        ("thaw --since 2h --to b.md", "has a time"),
    ],
)
def test_bad_input_names_the_remedy(workspace, tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(["brief", *words.split(), "--home", str(workspace.root)]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("b.*"))


def test_a_database_of_an_earlier_version_is_explained(tmp_path):
    workspace = Workspace.at(tmp_path)
    with duckdb.connect(workspace.database) as database:
        database.execute("CREATE TABLE tweets (corpus VARCHAR)")
    Seal.of(workspace.database, "made by a test").write(workspace.seal)
    with pytest.raises(InputError, match="earlier version"):
        compose(workspace, ["gale"])


def test_a_piece_of_a_roads_name_is_not_shown_as_a_masked_address():
    evidence = Evidence(SimpleNamespace(first_post=None, last_post=None), unmasked=False)
    post = SimpleNamespace(text="MD-650 Oak Hill Avenue is shut")
    assert evidence.may_show("MD-650 Oak Hill Avenue", post)
    assert not evidence.may_show("650 Oak Hill Avenue", post)


@pytest.mark.parametrize(("event_type", "sites"), [("road_closure", 1), ("economic_loss", 0)])
def test_a_loss_is_not_put_at_a_river_that_its_post_names(event_type, sites):
    text = "The damage is put at billions, and the Vell River is still rising today"
    post = Post("1", text, None, None, None, "en", 0.95, "damage", site="Vell River")
    findings = SimpleNamespace(corpus="gale", first_post=None, last_post=None, reported=lambda _: [post])
    assert len(list(Details(Evidence(findings, unmasked=False), event_type).sites())) == sites
