"""The check that a source has not lost too many of its rows."""

from collections.abc import Iterator

from ...adapters.lake.frames import scan
from ...data_contracts.experiment.experiment import Experiment
from ...data_contracts.experiment.section import Source
from ...data_contracts.tables.labels import CASCADE_PAIRS
from ...data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ..step import Step
from .check import Check


def check_sources(experiment: Experiment, steps: list[Step]) -> Iterator[Check]:
    sections: dict[str, Source] = {
        f"{kind}.{name}": source
        for kind in ("pairs", "reference", "corpora")
        for name, source in getattr(experiment, kind).items()
        if isinstance(source, Source)
    }
    # A bridge reads no file of the user's, and warns for itself where it finds too few pairs.
    for step in (step for step in steps if step.stage != CASCADE_PAIRS.name):
        name = step.constants["source"]
        # Corrections have their corpus's limits. Recorded chains have no section, and keep the default ones.
        limits = (
            sections.get(name) or sections.get(name.removesuffix(".corrections")) or Source.model_construct(path=())
        )
        read, rejected = scan(step.folder, SOURCE_ROWS.name).select("rows_read", "rejected").collect().row(0)
        too_many = rejected > limits.max_rejected_rows and rejected > limits.max_rejected_share * read
        success = not (too_many or rejected == read)
        observed = f"{rejected:,} of {read:,} rows were rejected"
        if rejected and not success:
            first = scan(step.folder, REJECTED_ROWS.name).head(1).collect().row(0, named=True)
            line = "" if first["line"] is None else f", line {first['line']}"
            observed += (
                f", the first at {first['file']}{line}: {first['reason']}. "
                "Mend them, or raise max_rejected_rows or max_rejected_share"
            )
        yield Check(REJECTED_ROWS.name, f"few rows of {name} are rejected", success, observed)
