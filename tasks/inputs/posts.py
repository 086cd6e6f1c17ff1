"""The steps that read a corpus's files and merge them into days."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...adapters.lake.fingerprint import file_fingerprint
from ...adapters.lake.lake import Lake
from ...data_contracts.experiment.tweets import CorpusSpec
from ...data_contracts.tables.catalog import INPUT_TABLES
from ..step import Step, deferred


@dataclass(frozen=True)
class Posts:
    """A corpus as it was read. Each step's folder has `tweets`, `labelled_events` and `labelled_links`."""

    name: str
    # Every step that reads or merges the corpus.
    steps: tuple[Step, ...]
    # By UTC day, in order. Until the files have been read, one step stands for all the days.
    days: Mapping[str, Step]
    # The tweets that came with labels. Its fingerprint moves only when they do.
    labelled: Step


def post_files(lake: Lake, corpus: str, spec: CorpusSpec) -> list[Step]:
    """Looks at the user's files, so a run calls it once."""
    return [_ingest(lake, corpus, spec)]


def merged_posts(corpus: str, spec: CorpusSpec, files: list[Step]) -> Posts:
    return Posts(corpus, tuple(files), {"": files[0]}, files[0])


def _ingest(lake: Lake, corpus: str, spec: CorpusSpec) -> Step:
    # In order of content, so that renaming the files changes nothing.
    files = sorted((file_fingerprint(path), path) for path in spec.path)
    settings = {"columns": spec.columns, "sample_every": spec.sample_every, "sample": spec.sample}
    return Step(
        lake,
        "tweets",
        version=1,
        subject=f"corpus {corpus}",
        inputs={"files": [content for content, _ in files], **settings},
        work=deferred(
            ".adapters.readers.tweets.ingest.ingest_tweets", tuple(path for _, path in files), *settings.values()
        ),
        tables=INPUT_TABLES,
        constants={"corpus": corpus, "source": f"corpora.{corpus}"},
    )
