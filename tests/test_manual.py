"""The README and the manual: their commands run as a reader would type them, and their links lead somewhere."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tomllib
from pathlib import Path

import pytest

from knockon.cli.main import app, main
from knockon.examples import EXAMPLE

ROOT = Path(__file__).parents[1]
# In the order of reading, since later pages use the files and the results of earlier ones.
MANUAL = ["README.md", *(f"docs/{name}.md" for name in ("disaster", "graphs", "models", "compare", "results"))]
MANUAL += [*sorted({f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - set(MANUAL)), "deployments/README.md"]
NEEDS = re.compile(r"(^|\s)# needs ")


def blocks(page, language):
    return re.findall(rf"^```({language})\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def commands(block):
    """Each one's words, and whether it is marked as needing what CI lacks."""
    text = ""
    for line in block.splitlines(keepends=True):
        text += line
        if text.count('"') % 2 == 0:
            if words := shlex.split(text, comments=True):
                yield words, bool(NEEDS.match(block) or NEEDS.search(text))
            text = ""


def anchors(page):
    text = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.M)}


@pytest.mark.parametrize("page", [*MANUAL, "CHANGELOG.md", "labels/README.md"])
def test_links_toml_and_options(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", (ROOT / page).read_text("utf-8")):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
    for _, block in blocks(page, "toml"):
        tomllib.loads(block)
    for words in (words for _, block in blocks(page, "sh") for words, _ in commands(block) if words[0] == "knockon"):
        app.parse_args(words[1 : words.index("--home") if "--home" in words else None])


def serve_briefly(words):
    """For a command that goes on until Ctrl-C."""
    command = [ROOT / ".venv" / "bin" / "knockon", *words[1:]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        said = ""
        ready = "Completed|Failed|Crashed" if "--ui" in words else "Ctrl-C"
        while not re.search(ready, said) and (line := process.stdout.readline()):
            said += line
        process.send_signal(signal.SIGINT)
        said += process.communicate()[0]
    assert "Ctrl-C" in said and process.returncode in (0, 130), said


def run(words):
    if words == ["make", "run"]:
        subprocess.run([*words, "--directory", ROOT], check=True)
    elif words[0] == "make":
        assert shlex.join(words) in (ROOT / ".ci" / "run").read_text().splitlines()
    elif words[0] == "source":
        assert (ROOT / words[1]).is_file()
    elif words[1] == "schedule" or "--ui" in words:
        serve_briefly(words)
    else:
        assert words[0] == "knockon" and main(words[1:]) == 0, words


def test_every_command_runs_or_says_what_it_needs(tmp_path, monkeypatch, prefect_url, scheduler):
    monkeypatch.chdir(tmp_path)
    environment = {"KNOCKON_HOME": tmp_path / "knockon-data", "PREFECT_API_URL": prefect_url}
    for name, value in (environment | {"KNOCKON_SCHEDULER": scheduler}).items():
        monkeypatch.setenv(name, os.fspath(value))
    (tmp_path / "flood").mkdir()
    shutil.copy(EXAMPLE.parent / "data" / "flood-posts.csv", tmp_path / "flood")
    for page in MANUAL:
        for language, block in blocks(page, "sh|python|sql|toml"):
            if language == "sh":
                for words in (words for words, needs_more in commands(block) if not needs_more):
                    run(words)
            elif language == "python":
                exec(block, {})
            elif language == "sql":
                run(["knockon", "sql", block])
            elif named := re.match(r"# (\S+\.toml)\n", block):
                Path(named[1]).write_text(block)
    assert "Power out" in (tmp_path / "knockon-data" / "reports" / "example-brief.html").read_text("utf-8")
