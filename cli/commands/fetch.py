import argparse

from ...adapters.hub.datasets import DATA_SETS, HOST
from ...adapters.hub.downloads import fetch
from ..terminal import say


def run(options: argparse.Namespace) -> int:
    for name in dict.fromkeys(options.names):
        data_set = DATA_SETS[name]
        say(data_set.title, "bold")
        say(f"Source: {HOST}/{data_set.repository}, at {data_set.commit}")
        say(f"Terms: {data_set.terms}")
        say(f"Cite: {data_set.citation}")
        for path, is_new in fetch(data_set, options.to.expanduser(), options.mirror or HOST):
            say(f"{'Downloaded' if is_new else 'Already have'} {path}; its checksum is right.")
        say("")
    return 0
