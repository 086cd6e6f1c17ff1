"""Writes `released.tar.xz`. It runs in a checkout of the release, with the release's Python: see README.md."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.fakes.answers import plausible_answer
from tests.fakes.llm_server import FakeServer

# Records hold absolute paths, so the folder's name must say nothing of its machine.
FOLDER = Path("/tmp/knockon-released")
EXAMPLES = Path("examples/data")

STUDY = """\
[pairs.mine]
path = "pairs.csv"

[pairs.found]
cascades = "flood"
model = "ash"
limit = 2

[reference.textbook]
path = "reference.csv"

[models.ash]
name = "org/ash"
url = "{url}"
revision = "1"

[models.elm]
name = "org/elm"
url = "{url}"
revision = "1"

[crowds]
both = ["ash", "elm"]

[[graphs]]
models = ["ash", "elm", "both"]
matchers = ["fuzzy"]

[[graphs]]
method = "end_to_end"
mode = "paper"
models = ["ash"]
pairs = ["mine"]

[[graphs]]
method = "mcts"
models = ["elm"]
pairs = ["mine"]
iterations = 2
matchers = []

[corpora.labelled]
path = "labelled.jsonl"
place_model = ""

[corpora.flood]
path = "flood/*.csv"
place_model = ""
triggers = "patterns"

[corpora.asked]
path = "flood/1.csv"
place_model = ""
labeller = {{ model = "ash", tweets = 8 }}

[classifiers.words]
model = "word_prior"
train = ["labelled", "asked"]
score = "flood"
test_raw_text = false
"""

ABORTED = """\
[pairs.mine]
path = "pairs.csv"
limit = 2

[models.oak]
name = "org/oak"
url = "{url}"
revision = "1"

[[graphs]]
models = ["oak"]
"""

ENCODED = """\
[corpora.labelled]
path = "labelled.jsonl"
place_model = ""

[corpora.flood]
path = "flood/*.csv"
place_model = ""
triggers = "patterns"

[classifiers.cast]
model = "cast"
encoder = "sentence-transformers/all-MiniLM-L6-v2"
hidden_size = 8
heads = 2
max_epochs = 20
learning_rate = 0.01
train = "labelled"
score = "flood"
test_raw_text = false
"""


def answer(body):
    question = body["messages"][-1]["content"]
    if body["model"] == "org/oak" and "drought" in question:
        return {"content": "drought <step> crop failure <step> rural pov", "finish_reason": "abort"}
    if "response_format" not in body:
        return plausible_answer(body)
    if "links" in json.dumps(body["response_format"]):
        events = [word for word in ("rain", "flooding", "warning", "closed") if word in question]
        return json.dumps({"events": events, "links": [events[:2]] if len(events) > 1 else []})
    return json.dumps({"cause": "river flooding", "effect": f"damage of kind {len(question) % 97}"})


def knockon(*arguments, home="workspace"):
    command = [sys.executable, "-m", "knockon.cli", *arguments, "--home", home]
    return subprocess.run(command, cwd=FOLDER, check=True, stdout=subprocess.PIPE, text=True).stdout


def copy_lines(source, target, *ranges):
    lines = (EXAMPLES / source).read_text("utf-8").splitlines(keepends=True)
    (FOLDER / target).write_text("".join(lines[n] for numbers in ranges for n in numbers), "utf-8")


def save_classifier(name, home):
    knockon("export", "classifier", name, "--to", f"saved/{name}", home=home)
    query = "SELECT cause_event_id, effect_event_id, probability, is_causal FROM causal_links ORDER BY ALL"
    (FOLDER / f"saved/{name}.json").write_text(knockon("sql", query, "--format", "json", home=home))


def anonymous(entry):
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    return entry


def main():
    (FOLDER / "flood").mkdir(parents=True)
    shutil.copy(EXAMPLES / "reference.csv", FOLDER)
    copy_lines("tweets.jsonl", "labelled.jsonl", range(0, 320, 2))
    copy_lines("pairs.csv", "pairs.csv", range(3))
    copy_lines("raw-tweets.csv", "flood/1.csv", range(31))
    with FakeServer(answer=answer) as server:
        for name, text in {"study": STUDY, "aborted": ABORTED, "encoded": ENCODED}.items():
            (FOLDER / f"{name}.toml").write_text(text.format(url=server.url))
        knockon("run", "study.toml")
        copy_lines("pairs.csv", "pairs.csv", range(4))
        copy_lines("raw-tweets.csv", "flood/2.csv", [0], range(31, 61))
        knockon("run", "study.toml")
        knockon("run", "aborted.toml")
    save_classifier("words", "workspace")
    knockon("run", "encoded.toml", home="elsewhere")
    save_classifier("cast", "elsewhere")

    for unwanted in ("elsewhere", "workspace/reports"):
        shutil.rmtree(FOLDER / unwanted)
    with tarfile.open(Path(__file__).with_name("released.tar.xz"), "w:xz", preset=9) as archive:
        archive.add(FOLDER, ".", filter=anonymous)
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main()
