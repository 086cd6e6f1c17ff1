"""Leaderboards: for each subject (a data set or a corpus) and measure, estimates with their intervals."""

from math import sqrt

from ...data_contracts.tables.intervals import METRICS
from .source import Row, Source

_LABELS = {"f1": "F1", "macro_f1": "Macro F1", "undirected_f1": "Undirected F1", "auc": "AUC"}


def graph_board(source: Source) -> list[Row]:
    return [row | _t_interval(row) for row in source.rows("boards/graphs")]


def _t_interval(row: Row) -> Row:
    if row["deviation"] is None:
        return {}
    from scipy.special import stdtrit

    margin = float(stdtrit(row["size"] - 1, 0.975)) * row["deviation"] / sqrt(row["size"])
    return {"low": row["estimate"] - margin, "high": row["estimate"] + margin}


def classifier_board(source: Source) -> list[Row]:
    method = "With a 95% bootstrap interval over the tweets."
    return [
        row | _wording(row, method) | {"basis": f"{counted(row['tweets'], 'tweet')}, {counted(row['seeds'], 'seed')}"}
        for row in source.rows("boards/classifiers")
    ]


def ablation_board(source: Source) -> list[Row]:
    method = "Shown is the change from the full model, with a 95% paired bootstrap interval."
    return [row | _wording(row, method) for row in source.rows("boards/ablations")]


def _wording(row: Row, method: str) -> Row:
    metric = row["measure"]
    scope = f"Measured on the test split of the corpus “{row['subject']}”: it says little of other posts."
    return {"measure": _LABELS.get(metric, metric.capitalize()), "meaning": f"{METRICS[metric]} {scope} {method}"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
