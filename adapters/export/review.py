"""Finds the pairs that a classifier is least sure of, and writes them out for a person to correct."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import xlsxwriter

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from ..lake.atomic import replacing
from ..lake.workspace import Workspace
from ..readers.review_sheet import ANSWERS, COLUMNS, Key, text_hash
from ..warehouse.query import reading
from ..warehouse.statements import sql_files
from .text_rows import write_csv

# With the last tweet's pairs, still within a sheet's 1,048,576 rows.
MAX_PAIRS = 100_000
_WIDTHS = {"tweet_id": 21, "text": 80, "cause": 18, "effect": 18, "causal": 22, "probability": 12, "key": 34}
_HINT = "Does the tweet say that the cause brought the effect about? Answer all of a tweet's rows, or none."

# In the order of COLUMNS.
Row = tuple[str | float, ...]


@dataclass(frozen=True)
class Exported:
    pairs: int
    tweets: int


def export_review(
    workspace: Workspace, corpus: str, path: Path, pairs: int, classifier: str | None, experiment: str | None
) -> Exported:
    write = {".xlsx": _write_workbook, ".csv": write_csv}.get(path.suffix.lower())
    if write is None:
        raise InputError(f"{path}: give --to a name that ends in .xlsx or .csv.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's answers. Give --to another name, or delete it.")
    if not 1 <= pairs <= MAX_PAIRS:
        raise InputError(f"--pairs must be from 1 to {MAX_PAIRS:,}.")
    with reading(workspace) as database:
        chosen = _choose(database, {"corpus": corpus, "experiment": experiment, "classifier": classifier})
        found = database.execute(sql_files("review")["pairs"], chosen | {"pairs": pairs}).fetchall()
    if not found:
        raise InputError(f"Every scored tweet of corpus {corpus} has been corrected. Add tweets, or sample more.")
    rows: list[Row] = []
    for tweet_id, text, cause_start, cause_end, effect_start, effect_end, probability in found:
        key = Key(text_hash(text), ((cause_start, cause_end), (effect_start, effect_end)))
        cause, effect = (text[slice(*span)] for span in key.pair)
        rows.append((tweet_id, text, cause, effect, "", round(probability, 3), str(key)))
    try:
        with replacing(path) as partial:
            write(partial, COLUMNS, rows)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Give --to another place.") from error
    return Exported(len(rows), len({row[0] for row in rows}))


def _choose(database: duckdb.DuckDBPyConnection, wanted: dict[str, str | None]) -> dict[str, str]:
    """The one trained model that the names given leave. Of a classifier's variants, it is the full one."""
    scored = database.sql(sql_files("review")["scored"]).pl()
    if scored.is_empty():
        raise InputError("No corpus has been scored. Put one under a classifier's `score`, and run the experiment.")
    for column, name in wanted.items():
        names = sorted(set(scored[column]))
        if name is None and len(names) > 1:
            raise InputError(f"Corpus {wanted['corpus']} has links from {', '.join(names)}. Choose with --{column}.")
        if name is not None and name not in names:
            raise InputError(f"No {column} named {name!r} has links to review. {suggestion(name, names)}")
        scored = scored.filter(**{column: name or names[0]})
    return scored.select("experiment", "corpus", "classifier_id").row(0, named=True)


def _write_workbook(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> None:
    with path.open("wb") as file, xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet("pairs")
        looks = [{"valign": "top"} | shade for shade in ({}, {"bg_color": "#EEF2F7"})]
        # As text, a cell keeps all of an id's digits and is no formula, even once it has been edited.
        texts = [workbook.add_format(look | {"num_format": "@", "text_wrap": True}) for look in looks]
        numbers = [workbook.add_format(look) for look in looks]
        for column, name in enumerate(columns):
            sheet.set_column(column, column, _WIDTHS[name], texts[0])
            sheet.write_string(0, column, name, workbook.add_format({"bold": True, "bottom": 1}))
        shaded = False
        for index, row in enumerate(rows):
            shaded ^= index > 0 and row[0] != rows[index - 1][0]
            for column, value in enumerate(row):
                if not isinstance(value, str):
                    sheet.write_number(index + 1, column, value, numbers[shaded])
                elif value:
                    sheet.write_string(index + 1, column, _not_markup(value), texts[shaded])
                else:
                    sheet.write_blank(index + 1, column, None, texts[shaded])
        answers = columns.index("causal")
        choice = {"validate": "list", "source": list(ANSWERS), "input_message": _HINT}
        sheet.data_validation(1, answers, len(rows), answers, choice)
        sheet.freeze_panes(1, 0)


def _not_markup(text: str) -> str:
    """XlsxWriter puts a text of the form <r>...</r> into the file as it stands, as its own markup."""
    return f"{text} " if text.startswith("<r>") else text
