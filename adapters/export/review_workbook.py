"""A review sheet as a workbook, with a list to choose from in each cell that takes an answer."""

from collections.abc import Sequence
from pathlib import Path

import xlsxwriter

from ...data_contracts.event_types import GROUP_OF, STATUSES, TYPES
from ..readers.review_sheet import ANSWERS, NO, YES

Row = tuple[str | float, ...]

_WIDTHS = {"tweet_id": 21, "text": 70, "claim": 45, "causal": 22, "correct": 10, "probability": 12, "key": 12}
_USUAL_WIDTH = 19
# A list of its own may have only 255 characters.
_TYPES = f"=types!$A$2:$A${len(TYPES) + 1}"
_CHOICES = {
    "causal": (list(ANSWERS), "Does the post say that the cause brought the effect about? A blank changes nothing."),
    "correct": ([YES, NO], "Does the post support the claim? Answer from the top down, and skip no row."),
    "right_type": (_TYPES, "If the type is wrong, the right one. In a link, this is the effect's."),
    "right_status": (list(STATUSES), "If the event, or a link's effect, is only expected or is denied."),
    "right_cause_type": (_TYPES, "If the cause's type is wrong, the right one."),
    "right_effect_type": (_TYPES, "If the effect's type is wrong, the right one."),
}


def write_workbook(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> None:
    """A row starts with its tweet's id."""
    with path.open("wb") as file, xlsxwriter.Workbook(file) as workbook:
        sheet, heading = workbook.add_worksheet("review"), workbook.add_format({"bold": True, "bottom": 1})
        looks = [{"valign": "top"} | shade for shade in ({}, {"bg_color": "#EEF2F7"})]
        # As text, a cell keeps all of an id's digits and is no formula, even once it has been edited.
        texts = [workbook.add_format(look | {"num_format": "@", "text_wrap": True}) for look in looks]
        keys = [workbook.add_format(look | {"num_format": "@", "align": "fill"}) for look in looks]
        numbers = [workbook.add_format(look) for look in looks]
        for column, name in enumerate(columns):
            sheet.set_column(column, column, _WIDTHS.get(name, _USUAL_WIDTH), texts[0])
            sheet.write_string(0, column, name, heading)
            if name in _CHOICES:
                source, hint = _CHOICES[name]
                choice = {"validate": "list", "source": source, "input_message": hint}
                sheet.data_validation(1, column, len(rows), column, choice)
        shaded = False
        for index, row in enumerate(rows):
            shaded ^= index > 0 and row[0] != rows[index - 1][0]
            for column, value in enumerate(row):
                look = (keys if columns[column] == "key" else texts)[shaded]
                if not isinstance(value, str):
                    sheet.write_number(index + 1, column, value, numbers[shaded])
                elif value:
                    sheet.write_string(index + 1, column, _not_markup(value), look)
                else:
                    sheet.write_blank(index + 1, column, None, look)
        sheet.freeze_panes(1, 0)

        types = workbook.add_worksheet("types")
        types.set_column(0, 1, _WIDTHS["causal"])
        types.write_row(0, 0, ("type", "group"), heading)
        for line, row in enumerate(GROUP_OF.items(), 1):
            types.write_row(line, 0, row)


def _not_markup(text: str) -> str:
    """XlsxWriter puts a text of the form <r>...</r> into the file as it stands, as its own markup."""
    return f"{text} " if text.startswith("<r>") else text
