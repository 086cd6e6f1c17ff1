import csv
import json

import polars as pl
import pytest
import xlsxwriter


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or a list of rows (dicts) in the format that the file's name gives."""

    def save(name, content):
        path = tmp_path / name
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        elif path.suffix == ".jsonl":
            path.write_text("".join(json.dumps(row) + "\n" for row in content))
        elif path.suffix in (".json", ".geojson"):
            path.write_text(json.dumps(content, indent=2))
        elif path.suffix == ".parquet":
            pl.DataFrame(content).write_parquet(path)
        elif path.suffix == ".xlsx":
            with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as workbook:
                workbook.add_worksheet("Notes").write(0, 0, "Collected in the autumn")
                sheet = workbook.add_worksheet("Data")
                sheet.write(1, 1, "A title")
                for number, row in enumerate([list(content[0]), *(row.values() for row in content)], 3):
                    sheet.write_row(number, 1, row)
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(content[0]), delimiter="\t" if path.suffix == ".tsv" else ",")
                writer.writeheader()
                writer.writerows(content)
        return path

    return save
