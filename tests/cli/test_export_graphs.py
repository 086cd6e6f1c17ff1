import json
import random
from itertools import pairwise
from xml.etree import ElementTree

import networkx
import pygraphviz
import pytest

from knockon.adapters.export.graph_formats import FORMATS
from knockon.cli.main import main
from tests.fakes.results import RUN, TWIN, rows, workspace_with
from tests.fakes.study import GRAPHS

AWKWARD = [
    "</script><b>rain</b> &amp; hail",
    '"]; evil -> node [label="',
    "'); DROP TABLE pairs; --",
    "=HYPERLINK(A1)",
    "C:\\New\\Gale\\",
    "two\nlines",
    "<html>",
    "crue à Liège 🌊",
    "../../up",
    "",
]
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return workspace_with(tmp_path_factory.mktemp("it's [1]"), GRAPHS, [RUN, TWIN]).root


@pytest.fixture(scope="module")
def awkward_home(tmp_path_factory):
    graph = {
        "graph_id": "g1",
        "setup_id": "s1",
        "dataset": "d",
        "pair_id": "p",
        "model": AWKWARD[8],
        "method": "chains",
    }
    tables = {
        "pairs": rows("dataset pair_id cause effect", ("d", "p", AWKWARD[0], AWKWARD[1])),
        "setups": [{"setup_id": "s1"}],
        "graph_metrics": [graph],
        "graph_edges": rows(
            "cause effect", *pairwise(AWKWARD), support=1, mentions=1, models=["m"], origin="model", **graph
        ),
    }
    return workspace_with(tmp_path_factory.mktemp("awkward"), tables).root


def export(home, target, *arguments):
    return main(["export", "graphs", "--to", str(target), *arguments, "--home", str(home)])


def read(text, form):
    return networkx.parse_graphml(text) if form == "graphml" else networkx.node_link_graph(json.loads(text))


def links(graph):
    labels = graph.nodes(data="label")
    return {(labels[cause], labels[effect]): facts for cause, effect, facts in graph.edges(data=True)}


def drawn_links(dot):
    """The edges between the labels that Graphviz itself draws."""
    graph = pygraphviz.AGraph(string=dot)
    picture = ElementTree.fromstring(graph.draw(format="svg", prog="dot"))
    labels = {
        group.findtext(f"{SVG}title"): "\n".join(text.text for text in group.iter(f"{SVG}text"))
        for group in picture.iter(f"{SVG}g")
        if group.get("class") == "node"
    }
    return {(labels[cause], labels[effect]) for cause, effect in graph.edges()}


@pytest.mark.parametrize("form", ["graphml", "json"])
def test_a_graph_reads_back_with_its_facts(home, tmp_path, form):
    assert export(home, tmp_path / f"g.{form}", "--graph", "g1", "--experiment", "twin") == 0
    graph = read((tmp_path / f"g.{form}").read_text(), form)
    as_list = json.dumps if form == "graphml" else list
    stated = {"support": 2, "mentions": 1, "models": as_list(["ash"]), "origin": "model", "verdict_book_fuzzy": "valid"}
    added = {"support": 0, "mentions": 1, "models": as_list([]), "origin": "anchor"}
    assert graph.is_directed()
    assert links(graph) == {("rain", "flood"): stated, ("flood", "outage"): added}
    roles = {facts["label"]: facts["role"] for facts in graph.nodes.values()}
    assert roles == {"rain": "cause", "flood": "step", "outage": "effect"}
    assert {**TWIN, "graph_id": "g1", "model": "ash", "cause": "rain"}.items() <= graph.graph.items()


def test_graphviz_reads_a_graphs_facts(home, tmp_path):
    assert export(home, tmp_path / "g.gv", "--graph", "g1", "--experiment", "twin") == 0
    graph = pygraphviz.AGraph(tmp_path / "g.gv")
    facts = {(edge.attr["support"], edge.attr["style"], edge.attr["verdict_book_fuzzy"]) for edge in graph.edges()}
    assert facts == {("2", "solid", "valid"), ("0", "dashed", "")}
    assert graph.graph_attr["knockon_model"] == "ash"


@pytest.mark.parametrize("form", FORMATS)
def test_awkward_events_stay_text(awkward_home, tmp_path, form):
    assert export(awkward_home, tmp_path / "graphs", "--format", form) == 0
    [file] = (path for path in tmp_path.rglob("*") if path.is_file())
    text = file.read_text(encoding="utf-8")
    assert file.parent == tmp_path / "graphs"
    assert (drawn_links(text) if form == "dot" else set(links(read(text, form)))) == set(pairwise(AWKWARD))
    assert form == "dot" or "</script>" not in text


def test_any_text_reads_back():
    chance = random.Random(0)
    texts = ["".join(chance.choices("\\\"'<>&;#\r\n\t nNG{}é\0\x1b", k=chance.randrange(8))) for _ in range(200)]
    texts.append("🌊\\" * 9000)
    graph = networkx.DiGraph()
    graph.add_nodes_from((f"n{number}", {"label": text, "role": "step"}) for number, text in enumerate(texts))
    read_back = {
        form: [*dict(read(FORMATS[form](graph), form).nodes("label")).values()] for form in ("json", "graphml")
    }
    assert read_back["json"] == texts
    assert read_back["graphml"] == [text.replace("\0", "\ufffd").replace("\x1b", "\ufffd") for text in texts]
    assert pygraphviz.AGraph(string=FORMATS["dot"](graph)).nodes() == list(graph)


@pytest.mark.parametrize(
    ("filters", "graph_ids"),
    [
        ([], "g1 g1 g2 g2 g3 g3 g4 g4"),
        (["--experiment", "study", "--model", "ash"], "g1 g3"),
        (["--experiment", "study", "--pair", "p1", "--dataset", "mine"], "g1 g2 g4"),
        (["--cause", "THAW", "--effect", "damage", "--method", "chains", "--mode", "clean"], "g3 g3"),
    ],
)
def test_filters_choose_the_graphs(home, tmp_path, filters, graph_ids):
    assert export(home, tmp_path / "graphs", *filters) == 0
    found = [networkx.read_graphml(path).graph["graph_id"] for path in (tmp_path / "graphs").iterdir()]
    assert sorted(found) == graph_ids.split()


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        ("new", ["--model", "oak' OR true --"], "No graph matches --model"),
        ("new", ["--method", "mcts"], "No graph matches --method"),
        ("one.dot", [], "8 graphs match"),
        ("one.dot", ["--format", "json"], "is named as dot"),
        ("used", [], "exists already"),
    ],
)
def test_a_refusal_writes_nothing(home, tmp_path, capsys, target, arguments, message):
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "notes.txt").touch()
    assert export(home, tmp_path / target, *arguments) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["notes.txt", "used"]
