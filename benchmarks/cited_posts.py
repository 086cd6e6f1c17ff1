"""Prints a random sample of the posts that a brief cites, each beside its claim, to be judged by reading.

python -m benchmarks.cited_posts WORKSPACE CORPUS
"""

import argparse
import random
from pathlib import Path

from knockon.adapters.brief.composing import compose
from knockon.adapters.brief.content import citations
from knockon.adapters.lake.workspace import Workspace


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    cited = list(citations(compose(Workspace(options.workspace), [options.corpus])))
    print(f"{len(cited)} citations")
    for number, one in enumerate(random.Random(options.seed).sample(cited, min(100, len(cited))), 1):
        print(f"{number}. {one.claim} || {one.text}")


if __name__ == "__main__":
    main()
