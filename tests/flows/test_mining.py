"""From invented documents to verdicts, with the built-in miner and with an LLM."""

import json

import pytest

from knockon import api
from knockon.data_contracts.errors import InputError

PAGE = """<h1>Lungs</h1><p id="p1">Smoking and air pollution cause asthma and bronchitis (high confidence).
Exercise reduces blood pressure. Coffee does not cause ulcers. Snoring is associated with obesity.</p>
<figure><figcaption>Salt causes thirst.</figcaption></figure>"""
NOTES = "Smoking causes asthma. Asthma leads to missed school days. Noise might cause deafness."
LINKS = {
    ("smoking", "asthma"): "supported",
    ("less air pollution", "less bronchitis"): "supported",
    ("exercise", "lower blood pressure"): "supported",
    ("exercise", "higher blood pressure"): "wrong_sign",
    ("asthma", "smoking"): "not_verifiable",
    ("coffee", "ulcers"): "not_verifiable",
    ("snoring", "obesity"): "not_verifiable",
    ("noise", "deafness"): "not_verifiable",
    ("salt", "thirst"): "not_verifiable",
    ("smoking", "missed school days"): "not_verifiable",
}


@pytest.fixture
def papers(project):
    (folder := project.folder / "papers").mkdir()
    (folder / "lungs.html").write_text(PAGE)
    (folder / "notes.md").write_text(NOTES)
    project.settings["reference"] = {"science": {"documents": "papers"}}
    return folder


def test_verdicts_lead_to_their_sentences_and_a_new_paper_costs_only_itself(project, papers):
    project.write_csv("pairs.csv", LINKS)
    project.record_chains("m", {("smoking", "missed school days"): [["smoking", "asthma", "missed school days"]]})
    project.settings["graphs"] = [{"models": ["m"]}]
    project.run()
    assert {
        (c, e): verdict for c, e, verdict in project.sql("SELECT cause, effect, verdict FROM pair_verdicts")
    } == LINKS
    listed = "SELECT cause, effect, section, confidence FROM reference_statements WHERE statement LIKE '%pollution%'"
    assert set(project.sql(listed)) == {
        (cause, effect, "lungs.html, paragraph p1", "high confidence")
        for cause in ("smoking", "air pollution")
        for effect in ("asthma", "bronchitis")
    }
    assert project.sql("SELECT statements, documents FROM link_verdicts WHERE cause = 'smoking'") == [(2, 2)]
    [(support, by_chance)] = project.sql("SELECT support, chance_support FROM validity_summary")
    assert support == 1 > by_chance
    assert "Smoking causes asthma." in project.knockon("explain", "smoking", "missed school days").out

    [two_steps] = api.verify([("smoking", "missed school days")], papers, max_steps=2, home=project.home)
    assert [step[0].reference_effect for step in two_steps.paths[0].steps] == ["asthma", "missed school days"]

    mined = set((project.home / "lake" / "statements").iterdir())
    (papers / "more.txt").write_text("Asthma triggers smoking.")
    project.run()
    assert len(set((project.home / "lake" / "statements").iterdir()) - mined) == 1
    assert project.value("SELECT verdict FROM link_verdicts WHERE cause = 'smoking'") == "feedback"


def test_an_llm_mines_and_its_spans_must_stand_in_the_sentence(project, papers, llm):
    def answer(body):
        ends = [("SMOKING", "asthma"), ("smoking", "early death")] * body["messages"][-1]["content"].startswith("Smo")
        return json.dumps(
            {"statements": [{"cause": c, "effect": e, "sign": "positive", "status": "stated"} for c, e in ends]}
        )

    llm.answer = answer
    project.serve("reader", llm)
    project.settings["reference"]["science"]["model"] = "reader"
    del project.settings["pairs"]
    assert sum(work["calls"] for work in project.plan()) == 7
    project.run()
    assert project.sql("SELECT cause, effect, statements FROM reference_pairs") == [("smoking", "asthma", 2)]
    assert project.value("SELECT count(*) FROM rejected_rows WHERE reason LIKE '%early death%does not stand%'") == 2
    (papers / "more.txt").write_text("Smoking causes asthma. Dust causes coughs.")
    project.run()
    assert (len(llm.requests), project.value("SELECT count(*) FROM llm_calls")) == (8, 8)


def test_documents_of_another_kind_are_named(papers):
    (papers / "draft.docx").touch()
    with pytest.raises(InputError, match=r"draft\.docx: documents are HTML, PDF"):
        api.verify([("a", "b")], papers)


def test_a_brief_marks_what_no_reference_knows_and_what_may_come_next(project, scheduler, monkeypatch):
    monkeypatch.setenv("KNOCKON_SCHEDULER", scheduler)
    posts = [
        "Flooding knocked out power to thousands in the valley",
        "Whole east side has no electricity because of the flood",
        "The flood caused a blackout downtown tonight",
        "Flooding caused a sewage spill at the treatment plant",
        "Oil is leaking into the creek due to the floods",
        "Flood waters caused a chemical spill by the rail yard, officials say",
    ]
    project.write_csv("flood.csv", [(text, f"2020-09-12 1{at}:00") for at, text in enumerate(posts)], ("text", "time"))
    names = ["Flash Flooding", "Power Outage/ or Blackout", "Water Supply Failure", "Earthquake", "Leaks and Spills"]
    ids = [f"https://example.org/terms/hips/{number}" for number in range(len(names))]
    nodes = [{"id": id_, "label": name} for id_, name in zip(ids, names, strict=True)]
    nodes[0]["causes"], nodes[2]["causedBy"], nodes[3]["causes"] = [ids[1]], [ids[1]], [ids[4]]
    (profiles := project.folder / "profiles.json").write_text(json.dumps({"meta": {}, "nodes": nodes, "edges": [{}]}))
    assert project.knockon("read", project.folder / "flood.csv", "--reference", profiles).status == 0
    verdicts = project.sql("SELECT effect, verdict, statements FROM cascade_verdicts WHERE cause = 'flood' ORDER BY 1")
    assert verdicts == [("power_outage", "known", 1), ("spill", "unknown", 0)]
    project.knockon("brief", "flood", "--to", project.folder / "brief.md")
    brief = (project.folder / "brief.md").read_text()
    assert "**In no reference**: flood → spill" in brief
    assert "Not reported yet: water out or unsafe after power outage" in brief
    far = [("flash flooding", "water supply failure")]
    assert [api.verify(far, profiles, matcher="fuzzy", max_steps=steps)[0].is_valid for steps in (None, 2)] == [
        None,
        True,
    ]
