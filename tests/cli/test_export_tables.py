import csv
import json
from xml.etree import ElementTree

import polars as pl
import pytest
from markdown_it import MarkdownIt

from knockon.adapters.export.typesetting import latex, markdown
from knockon.adapters.lake.lake import writing
from knockon.adapters.warehouse.query import Answer
from knockon.cli.main import main
from tests.fakes.results import RUN, TWIN, rows, workspace_with
from tests.fakes.study import GRAPHS, TWEETS

TEXTS = ["=1+1", " @SUM(A1)", '<b>"rain", hail</b>', "'); DROP TABLE tweets; --", "one\r\ntwo", "a\r=b", "Liège 🌊"]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    tweets = {"tweets": rows("tweet_id text", *((str(10**18 + n), text) for n, text in enumerate(TEXTS)))}
    return workspace_with(tmp_path_factory.mktemp("home"), GRAPHS | TWEETS | tweets, [RUN, TWIN])


@pytest.fixture
def export(workspace, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def export(*arguments, status=0, home=workspace.root):
        assert main(["export", *arguments, "--home", str(home)]) == status
        return "".join(capsys.readouterr())

    return export


def rendered(page):
    """The cells of each table's rows, as a Markdown renderer shows them."""
    html = ElementTree.fromstring(f"<p>{MarkdownIt().enable(['table', 'strikethrough']).render(page)}</p>")
    assert not [cell for row in html.iter("tr") for cell in row if len(cell)]
    return [[cell.text or "" for cell in row] for row in html.iter("tr")]


def test_unmasked_parquet_is_exact(export, tmp_path):
    export("table", "history.tweets", "--experiment", "twin", "--unmasked", "--to", "it's [1]/tweets.parquet")
    tweets = pl.read_parquet(tmp_path / "it's [1]" / "tweets.parquet", glob=False).sort("tweet_id")
    assert tweets["text"].to_list() == TEXTS
    assert tweets.row(1)[:2] == ("twin", "run-2")
    assert tweets["tweet_id"][1] == "1000000000000000001"


def test_csv_holds_no_formula(export, tmp_path):
    query = """SELECT text AS "=x", -1 AS n FROM tweets WHERE experiment = 'twin'"""
    export("query", query, "--unmasked", "--to", "a.CSV")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        header, *cells = csv.reader(file)
    assert header == ["'=x", "n"]
    assert cells == [[text, "-1"] for text in ("'=1+1", "' @SUM(A1)", *TEXTS[2:])]


def test_a_table_of_posts_is_masked_and_keeps_its_types(export, tmp_path):
    assert "masked" in export("table", "tweets", "--to", "masked.parquet")
    assert "masked" not in export("table", "graph_edges", "--to", "edges.parquet")
    export("table", "tweets", "--unmasked", "--to", "whole.parquet")
    masked, whole = (pl.read_parquet(tmp_path / f"{name}.parquet") for name in ("masked", "whole"))
    assert masked.schema == whole.schema
    assert masked.equals(whole.with_columns(pl.col("text").replace(" @SUM(A1)", " [user](A1)")))


@pytest.mark.parametrize("ending", ["csv", "parquet", "geojson"])
def test_a_query_is_masked_at_any_depth_but_for_ids_and_links(export, tmp_path, ending):
    query = """
        SELECT 'Ring 713-555-0142' AS said, [{'text': '@ana at 12 Elm St', 'tweet_id': '7135550199'}] AS examples,
            '{"user": {"name": "ana"}, "text": "\\u0040ana"}' AS raw, '{"screen_name": "ana", "te' AS cut,
            'https://example.social/@bo/1' AS url, 'u7135550188abcdef' AS who, 1 AS latitude, 2 AS longitude
    """
    export("query", query, "--to", f"a.{ending}")
    file = tmp_path / f"a.{ending}"
    text = pl.read_parquet(file).write_json() if ending == "parquet" else file.read_text()
    assert not [private for private in ("ana", "0142", "Elm") if private in text]
    kept = ("Ring [phone]", "[user] at [address]", "7135550199", "https://example.social/@bo/1", "u7135550188abcdef")
    assert [value for value in kept if value not in text] == []


def test_geojson_has_a_feature_for_each_row(export, tmp_path):
    query = "FROM (VALUES ('Liège', 50.6, 5.5), ('nowhere', NULL, NULL)) AS t(place, Latitude, longitude)"
    export("query", query, "--to", "a.geojson")
    assert json.loads((tmp_path / "a.geojson").read_bytes()) == {
        "type": "FeatureCollection",
        "features": [
            {"type": "Feature", "geometry": geometry, "properties": {"place": place}}
            for place, geometry in (("Liège", {"type": "Point", "coordinates": [5.5, 50.6]}), ("nowhere", None))
        ],
    }
    export("query", "FROM tweets LIMIT 0", "--to", "none.geojson")
    assert json.loads((tmp_path / "none.geojson").read_bytes())["features"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table", "tweet", "--to", "old.csv"], "Did you mean 'tweets'?"),
        (["table", "tweets; DROP TABLE pairs", "--to", "old.csv"], "no table named"),
        (["table", "tweets", "--experiment", "twine", "--to", "old.csv"], "Did you mean 'twin'?"),
        (["table", "tweets", "--to", "old.xlsx"], "End it in .csv, .parquet or .geojson"),
        (["table", "pairs", "--to", "new.geojson"], "needs columns named latitude and longitude"),
        (["query", "SELECT -95 AS latitude, 29 AS longitude", "--to", "new.geojson"], "from -90 to 90"),
        (["query", "SELECT 1 AS latitude, 2 AS longitude, 3 AS a, 4 AS a", "--to", "new.geojson"], "Rename one"),
        (["query", "SELECT nonsense", "--to", "old.csv"], "nonsense"),
        (["query", "SELECT nonsense", "--to", "new.parquet"], "nonsense"),
        (["query", "DELETE FROM tweets", "--to", "old.csv"], "read-only"),
        (["query", " ", "--to", "new.parquet"], "no rows to export"),
        (["papers", "ablation", "--to", "old.csv"], "Did you mean 'ablations'?"),
        (["classifier", "cats", "--to", "new"], "Did you mean 'cast'?"),
        (["classifier", "cast", "--seed", "1", "--to", "new"], "one of: 3, 7"),
    ],
)
def test_a_refusal_leaves_the_folder_as_it_was(export, tmp_path, arguments, message):
    (tmp_path / "old.csv").write_text("kept")
    assert message in export(*arguments, status=2)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.csv": "kept"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "methods",
            [
                "mine|chains|clean|single model|2|0.33 ± 0.14|2.50 ± 0.00|0.50 ± 0.00|0.00",
                "mine|chains|clean|post-hoc crowd of 2|1||||1.00",
            ],
        ),
        (
            "structure",
            [
                "mine|chains|clean|ash|2|0.40 ± 0.14|2.00 ± 0.00|0.50 ± 0.00|0.00",
                "mine|chains|clean|elm|1|0.25|3.00|0.50|0.00",
                "mine|chains|clean|both (post-hoc crowd of 2)|1||||1.00",
            ],
        ),
        (
            "validity",
            [
                "mine|book, fuzzy|chains|clean|ash|3|3 (100.0%)|3 (100.0%)|0.667 [0.208, 0.939]",
                "mine|book, fuzzy|chains|clean|elm|3|2 (66.7%)|1 (50.0%)|1.000 [0.207, 1.000]",
            ],
        ),
        ("pairs", ["mine|book, fuzzy|2|1 (50.0%)|0 (0.0%)|1 (50.0%)|0|1|0|1"]),
        (
            "baselines",
            [
                "storm|svm|1|0.600 [0.500, 0.700]|cast|-0.200 [-0.300, -0.100]",
                "storm|bert|1|0.790 [0.700, 0.840]|cast|-0.010 [-0.050, 0.030]",
                "storm|cast|1|0.800 [0.750, 0.850]||",
            ],
        ),
        (
            "ablations",
            [
                "storm|bare|space and time|1|0.700 [0.650, 0.750]|-0.100 [-0.150, -0.050]",
                "storm|timeless|time|1|0.810 [0.750, 0.860]|0.010 [-0.020, 0.040]",
                "storm|cast|nothing|1|0.800 [0.750, 0.850]|",
            ],
        ),
    ],
)
def test_each_papers_table_has_its_known_rows(export, name, expected):
    _, *found = rendered(export("papers", name, "--experiment", "study"))
    assert ["|".join(row) for row in found] == expected


def test_a_tex_file_gets_every_table_of_every_experiment(export, tmp_path):
    export("papers", "--to", "tables.tex")
    text = (tmp_path / "tables.tex").read_text(encoding="utf-8")
    assert (text.count(r"\begin{tabular}"), text.count("Experiment: twin.")) == (12, 6)
    assert r"mine & chains & clean & ash & 2 & 0.40 $\pm$ 0.14" in text


def test_set_ups_of_one_model_are_told_apart_and_empty_tables_are_left_out(export, tmp_path):
    shared = {"model": "ash", "method": "mcts", "mode": "clean"}
    setups = rows("setup_id iterations seed", ("a", 10, 1), ("b", 10, 2), ("c", 20, 1), ("d", 20, 1), **shared)
    metrics = rows("setup_id", *"abcd", has_cycle=False, **shared)
    home = workspace_with(tmp_path / "home", {"setups": setups, "graph_metrics": metrics}).root
    names = [row[2] for row in rendered(export("papers", "structure", home=home))[1:]]
    assert names == [
        f"ash ({n} iterations, {more})" for n, more in ((10, "seed 1"), (10, "seed 2"), (20, "c"), (20, "d"))
    ]
    assert export("papers", home=home).count("Experiment: study.") == 2
    assert "no results for baselines" in export("papers", "structure", "baselines", home=home, status=2)


def test_markup_in_a_cell_stays_text():
    cells = ["<img src=x>&lt;", "a|b\\|c\\", "*x* _y_ `z` ~~s~~ $m$", "![a](b) [c][d]", "llama_3", "=1+1"]
    assert rendered(markdown("Title", Answer(cells, [tuple(cells)]))) == [cells, cells]
    row = latex("50%", Answer(["a"], [(r"[x] \input{y} & 5% $#_^~ <|>" + "\n\n*",)])).splitlines()[7]
    assert row == (
        r"{[}x{]} \textbackslash{}input\{y\} \& 5\% \$\#\_\textasciicircum{}\textasciitilde{} "
        r"\textless{}\textbar{}\textgreater{} {*} \\"
    )


def test_a_classifier_is_copied_with_its_tagger_and_without_the_workspaces_records(export, workspace, tmp_path):
    def copied(target, *choice):
        export("classifier", *choice, "--to", target)
        return {path.name: path.read_text() for path in (tmp_path / target).iterdir()}

    for stage, key in [("training", "a"), ("training", "b"), ("tagger", "a")]:
        assert "has lost files" in export("classifier", "cast", "--to", "first", status=1)
        with writing(workspace.lake.folder(stage, key)) as folder:
            for name in (f"{stage}.safetensors", "classifiers.parquet"):
                (folder / name).write_text(key)
    assert copied("first", "cast") == {"training.safetensors": "a", "tagger.safetensors": "a"}
    assert copied("seed", "cast", "--seed", "3") == copied("id", "cast-2") == {"training.safetensors": "b"}
    assert "exists already" in export("classifier", "cast", "--to", "first", status=2)
