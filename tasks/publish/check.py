"""The outcome of one check, and how a run's outcomes are kept."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import polars as pl

from ...adapters.lake.atomic import replacing
from ...adapters.lake.records import Part
from ...adapters.lake.workspace import Workspace
from ...data_contracts.errors import KnockonError
from ...data_contracts.tables.runs import QUALITY_CHECKS


@dataclass(frozen=True)
class Check:
    table_name: str
    check_name: str
    success: bool
    observed: str
    # It lets the run publish, so `success` is true, but what it found is worth a look.
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.table_name}, {self.check_name}: {self.observed}"


def require_success(checks: Sequence[Check]) -> None:
    if failed := [check for check in checks if not check.success]:
        lines = "".join(f"\n  {check}" for check in failed)
        raise KnockonError(
            f"Nothing was published, because {len(failed)} of {len(checks)} checks failed:{lines}\n"
            "Earlier results are as they were. `knockon status` shows the checks and any rejected rows."
        )


def store_checks(workspace: Workspace, run_id: str, checks: Sequence[Check]) -> Part:
    path = workspace.runs / run_id / f"{QUALITY_CHECKS.name}.parquet"
    with replacing(path) as partial:
        pl.DataFrame([asdict(check) for check in checks], QUALITY_CHECKS.schema()).write_parquet(partial)
    return Part(table=QUALITY_CHECKS.name, path=path.relative_to(workspace.root).as_posix())
