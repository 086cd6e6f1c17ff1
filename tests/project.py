"""A user's folder: input files, an experiment and a workspace, driven through the `knockon` command."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import duckdb
import tomli_w

from knockon.cli.main import main
from knockon.data_contracts.tables.catalog import TABLES

PAIRS = [
    ("heavy rain", "power cuts"),
    ("drought", "food prices"),
    ("wildfire", "asthma"),
    ("heat waves", "blackouts"),
]


@dataclass
class Outcome:
    status: int
    out: str
    err: str


class Project:
    """Change `settings`, which is the experiment file as a dict, and run again."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.home = folder / "work space [1]"
        self.file = folder / "study.toml"
        self.write_csv("pairs.csv", PAIRS)
        self.settings = {"pairs": {"mine": {"path": "pairs.csv"}}}

    def write_csv(self, name, rows, header=("cause", "effect")):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])

    def record_chains(self, model, chains_by_pair):
        """Adds a model whose chains are on file: {(cause, effect): [[event, ...], ...]}."""
        lines = [{"cause": c, "effect": e, "chains": chains} for (c, e), chains in chains_by_pair.items()]
        (self.folder / f"{model}.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        self.settings.setdefault("models", {})[model] = {"chains": {"mine": f"{model}.jsonl"}}

    def serve(self, model, server, **keys):
        spec = {"name": f"org/{model}", "url": server.url, "revision": "1", **keys}
        self.settings.setdefault("models", {})[model] = spec

    def save(self):
        self.file.write_text(tomli_w.dumps(self.settings), encoding="utf-8")
        return self.file

    def knockon(self, *arguments):
        self._capsys.readouterr()
        status = main([*map(str, arguments), "--home", str(self.home)])
        return Outcome(status, *self._capsys.readouterr())

    def run(self, expect=0):
        outcome = self.knockon("run", self.save())
        assert outcome.status == expect, outcome.err + outcome.out
        return outcome

    def plan(self):
        outcome = self.knockon("plan", self.save(), "--format", "json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    def start(self, *arguments, env=None):
        """The command in a process group of its own, as a shell would start it."""
        return subprocess.Popen(
            [sys.executable, "-m", "knockon.cli", *map(str, arguments), "--home", str(self.home)],
            env={name: value for name, value in (os.environ | (env or {})).items() if value is not None},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def sql(self, query, *parameters):
        with duckdb.connect(self.home / "knockon.duckdb", read_only=True) as connection:
            return connection.execute(query, parameters).fetchall()

    def value(self, query, *parameters):
        [(value,)] = self.sql(query, *parameters)
        return value

    def results(self, tables=None, without=()):
        """Every row of the main schema's result tables, less the named columns."""
        kept = f"COLUMNS(lambda c: c NOT IN {[*without, '']})"
        names = tables or [name for name in TABLES if name != "quality_checks"]
        return {name: self.sql(f"SELECT {kept} FROM {name} ORDER BY ALL") for name in names}
