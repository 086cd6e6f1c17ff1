import argparse

from ...adapters.export.review import export_review
from ...adapters.lake.workspace import Workspace
from ..terminal import say


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.at(options.home)
    exported = export_review(
        workspace, options.corpus, options.to, options.pairs, options.classifier, options.experiment
    )
    say(
        f"Wrote {exported.pairs:,} pairs from {exported.tweets:,} tweets to {options.to}. Fill in its `causal` "
        f"column, name the file under `corrections` in [corpora.{options.corpus}], and run the experiment again."
    )
    return 0
