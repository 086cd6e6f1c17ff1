import argparse

from ...adapters.lake.workspace import Workspace
from ...data_contracts.errors import InputError
from ...tasks.publish.prune import prune
from ..terminal import say


def run(options: argparse.Namespace) -> int:
    if options.keep < 1:
        raise InputError("--keep must be at least 1: an experiment's last results are never pruned.")
    pruned = prune(Workspace.at(options.home), options.keep, options.replies, options.dry_run)
    say(
        f"{'Would remove' if options.dry_run else 'Removed'} the results of {pruned.runs:,} runs "
        f"({pruned.size / 1e6:,.1f} MB) and {pruned.replies:,} LLM replies."
    )
    return 0
