"""Plans the tweet half and runs it in this process, without Prefect, and reads its tables as publishing would."""

import polars as pl

from knockon.adapters.llm.identities import Identities
from knockon.flows.read_posts import read_posts
from knockon.flows.train_and_score import train_and_score
from knockon.tasks.inputs.posts import merged_posts, post_files
from knockon.tasks.loaded import keeping_loaded
from knockon.tasks.step import with_upstream
from tests.fakes.here import run_here


class Planned:
    def __init__(self, experiment, workspace):
        self.experiment, self.workspace, self.identities = experiment, workspace, Identities(workspace)
        self.files = {name: post_files(workspace.lake, name, spec) for name, spec in experiment.corpora.items()}

    @property
    def steps(self):
        """The plan as far as it can be drawn now."""
        posts = {name: merged_posts(name, spec, self.files[name]) for name, spec in self.experiment.corpora.items()}
        self.read = read_posts(self.experiment, self.workspace, self.identities, posts)
        self.scoring = train_and_score(self.experiment, self.workspace, self.identities, self.read)
        ingest = [step for corpus in posts.values() for step in corpus.steps]
        return with_upstream([*ingest, *self.read.steps, *self.scoring.steps])

    def of(self, *stages):
        return [step for step in self.steps if step.stage in stages]

    @keeping_loaded()
    def run(self, *stages):
        """With stages named, only those and what they rest on."""
        run_here(lambda: self.of(*stages) if stages else self.steps)
        return self

    def table(self, table):
        parts = [
            pl.read_parquet(step.folder / f"{table.name}.parquet", glob=False)
            .with_columns(**{name: pl.lit(value) for name, value in step.constants.items()})
            .select(table.schema().names())
            for step in self.steps
            if table.name in step.tables
        ]
        return pl.concat(parts)
