"""Writing a spreadsheet for a person to answer."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...data_contracts.errors import InputError
from ..terminal import say
from . import Home

_DEFAULT_PAIRS = 200


def review(
    corpus: str,
    /,
    *,
    to: Path,
    sample: int | None = None,
    types: Annotated[list[str] | None, Parameter(name="--type", consume_multiple=True)] = None,
    seed: int | None = None,
    pairs: int | None = None,
    classifier: str | None = None,
    experiment: str | None = None,
    workspace: Home,
) -> None:
    """Write a random sample of a corpus's claims, or its least certain pairs, for a person to check.

    Args:
        corpus: A corpus that a classifier has scored.
        to: An .xlsx or .csv file.
        sample: Draw this many reports and links at random. The answers give their precision.
        types: Draw only these types, such as power_outage, for a precision of each.
        seed: Of the draw. The default is 0.
        pairs: Without --sample: about how many of the least certain pairs. The default is 200.
        classifier: Where several scored the corpus.
        experiment: Where several have the corpus.
    """
    from ...adapters.export.review import LeastSure, Sample, export_review

    if sample is None:
        if types or seed is not None:
            raise InputError("--type and --seed are for a random sample. Add --sample N.")
        wanted, rows, column = LeastSure(_DEFAULT_PAIRS if pairs is None else pairs), "pair", "causal"
    elif pairs is None:
        wanted, rows, column = Sample(sample, types or (), seed or 0), "claim", "correct"
    else:
        raise InputError("Give --sample or --pairs, not both: each makes a sheet of its own.")
    exported = export_review(workspace, corpus, to, wanted, classifier, experiment)
    say(
        f"Wrote {_counted(exported.rows, rows)} from {_counted(exported.tweets, 'post')} to {to}. Fill in its "
        f"`{column}` column, name the file under `corrections` in [corpora.{corpus}], and run the experiment again."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
