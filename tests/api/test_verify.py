import pytest

from knockon import api

REFERENCE = """cause,effect,correlation,statement,section,confidence
exercise,blood pressure,negative,Exercise lowers blood pressure.,2.1,high
blood pressure,strokes,positive,Strokes follow high blood pressure.,3.4,very high
,strokes,positive,,,
"""


def test_findings_quote_the_reference(tmp_path):
    (tmp_path / "cardiology.csv").write_text(REFERENCE)
    with pytest.warns(UserWarning, match="line 4: the cause is empty"):
        found, other = api.verify([("Lack of exercise", "more strokes"), ("a", "b")], tmp_path / "cardiology.csv")
    assert (found.reference, found.verdict, found.is_valid) == ("cardiology", "supported", True)
    [path] = found.paths
    assert (path.cause_match, path.cause_is_opposite, path.sign_agrees) == ("exercise", True, True)
    assert [(row.section, row.confidence) for [row] in path.steps] == [("2.1", "high"), ("3.4", "very high")]
    assert (other.reason, other.paths) == ("unmatched", ())


def test_mistakes(tmp_path):
    reference = tmp_path / "reference.csv"
    with pytest.raises(api.InputError, match="no file at"):
        api.verify([], reference)
    reference.write_text("cause,effect\nrain,\n")
    with pytest.raises(api.InputError, match="the effect is empty"):
        api.verify([], reference)
    with pytest.raises(api.InputError, match="'rain' is not a link"):
        api.verify(("rain", "floods"), reference)
    with pytest.raises(api.InputError, match="'semantic' or 'fuzzy'"):
        api.verify([], reference, matcher="exact")
    with pytest.raises(api.InputError, match="Give one reference"):
        api.verify([], [reference, reference])
    with pytest.raises(api.InputError, match="give a path"):
        api.verify([], "")


def test_explain_checks_a_new_graph(llm, bare_project):
    llm.answer = lambda _: "drought <step> crop failure <step> famine <chain> drought <step> dry wells <step> famine"
    bare_project.serve("a", llm)
    bare_project.write_csv("known.csv", [("famine", "crop failure", "[red]So it says.")], ("cause", "effect", "quote"))
    bare_project.settings["reference"] = {"known": {"path": "known.csv"}}
    out = bare_project.knockon("explain", "drought", "famine", "--experiment", bare_project.save()).out
    assert "famine  (reversed in known)" in out
    assert "“[red]So it says.”" in out
    assert "known (semantic) gives a verdict on 1 of 4 stated links." in out
