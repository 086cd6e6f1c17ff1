import csv
import json
import pickle
from functools import partial

import pytest

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.llm.calls import CallStore
from knockon.adapters.llm.identities import Identities
from knockon.data_contracts.experiment.experiment import BudgetSpec, Experiment
from knockon.tasks.posts.labels.frames import as_annotations
from knockon.tasks.posts.labels.steps import label_posts
from knockon.tasks.run_context import RunContext, within
from knockon.tasks.step import make, with_upstream
from tests.fakes.here import run_here
from tests.fakes.llm_server import FakeServer
from tests.fakes.posts import read_corpus

FIRST_ID = 901234567890123457
_EVENTS = ("rain", "flooded", "closed")


def label_by_keywords(body):
    """Chains the keywords that the tweet has, in their own order."""
    events = [word for word in _EVENTS if word in body["messages"][-1]["content"]]
    return json.dumps({"events": events, "links": [events[i : i + 2] for i in range(len(events) - 1)]})


class Study:
    """Plans and runs labelling steps as a run would, without Prefect. Tweets are numbered from 0."""

    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.workspace = Workspace.at(folder / "work space [1]")
        self.identities = Identities(self.workspace)
        self.models = {"llm": {"name": "org/tiny", "url": server.url, "revision": "r1", "retries": 0}}

    def write_tweets(self, tweets, name="tweets.jsonl"):
        """Each is a text, or a record's fields."""
        records = [{"text": tweet} if isinstance(tweet, str) else tweet for tweet in tweets]
        lines = [json.dumps({"id_str": self.id(number)} | record) for number, record in enumerate(records)]
        (self.folder / name).write_text("\n".join(lines))

    def write_sheet(self, rows, name="review.csv"):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return name

    @staticmethod
    def id(number):
        return str(FIRST_ID + number)

    def experiment(self, **sections):
        settings = {"name": "study", "models": self.models, **sections}
        return Experiment.model_validate(settings, context={"folder": self.folder})

    def ingest(self, path, corpus="storm"):
        return read_corpus(self.workspace.lake, self.folder / path, corpus)

    def plan(self, corpus="storm", path="tweets.jsonl", **keys):
        """The steps from the labeller's, if there is one, to the one that merges the labels."""
        experiment, posts = self.experiment(corpora={corpus: {"path": path, **keys}}), self.ingest(path, corpus)

        def of(*stages):
            steps = with_upstream(label_posts(posts, experiment, self.workspace, self.identities).steps)
            return [step for step in steps if step.stage in stages]

        run_here(lambda: of("label_samples"))
        return of("label_requests", "labels")

    def run(self, steps, run_id="run-1", **budget):
        for step in (step for step in with_upstream(steps) if not step.done):
            gpus = sum(model.spec.gpus for model in step.asks if model.spec.kind == "vllm")
            with within(RunContext(run_id, BudgetSpec(**budget), gpus)):
                make(step.folder, pickle.loads(pickle.dumps(partial(step.work, *step.plain_arguments))))
            CallStore(self.workspace.calls).compact()
        return steps

    def label(self, **keys):
        """The folder with the labelled tweets."""
        return self.run(self.plan(**keys))[-1].folder

    def labels(self, folder):
        """Each labelled tweet's triggers and links, by its number."""
        texts = dict(read(folder, "tweets").filter("labelled").select("tweet_id", "text").rows())
        found = as_annotations(texts, read(folder, "labelled_events"), read(folder, "labelled_links"))
        return {
            int(i) - FIRST_ID: (
                [texts[i][slice(*span)] for span in sorted(one.events)],
                [f"{texts[i][slice(*cause)]}>{texts[i][slice(*effect)]}" for cause, effect in sorted(one.links)],
            )
            for i, one in found.items()
        }


@pytest.fixture
def study(tmp_path):
    with FakeServer(answer=label_by_keywords) as server:
        yield Study(tmp_path, server)
