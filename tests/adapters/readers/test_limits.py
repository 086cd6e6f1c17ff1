"""Each limit, in a process with a cap on its memory and its processor time."""

import os
import subprocess
import sys
import zipfile

import pytest

CAPPED = """
import resource, sys
from pathlib import Path
from knockon.adapters.lake.lake import Lake
from knockon.data_contracts.errors import InputError
from tests.fakes.posts import read_corpus, tables_of

resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        corpus = tables_of(read_corpus(Lake(Path(sys.argv[2])), path))
        print(path.name, corpus.counts, *corpus.rejected["reason"])
    except InputError as error:
        print(path.name, error)
"""
SHEET = "xl/worksheets/sheet1.xml"


def workbook(path, parts):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(SHEET, "w") as sheet,
    ):
        sheet.writelines(parts)


@pytest.mark.slow
def test_what_passes_a_limit_is_refused_or_rejected(tmp_path):
    folder, long = tmp_path / "files", "x" * 40_000_000
    folder.mkdir()
    good = '{"id": 1, "text": "rain"}\n'
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    files = {
        "last-row.csv": (f"id,text\n1,rain\n2,{long}", "(1, 0, 0, 1) the row is longer than 2,000,000"),
        "open-quote.csv": (f'id,text\n1,"rain\n2,{long}\n3,wind', "(1, 0, 0, 2)"),
        "line.jsonl": (f'{good}{{"id": 2, "text": "{long}"}}\n', "(1, 0, 0, 1) the line holds over 32 MB"),
        "text.jsonl": (f'{good}{{"id": 2, "text": "{long[:600_000]}"}}\n', "longer than 500000 bytes"),
        "deep.json": ("[" * 100_000, "nested too deeply"),
        "laughs.xml": (f'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY e0 "x">{entities}]><rss>&e9;</rss>', "entities"),
        "large.xml": (f'<rss version="2.0">{long}{long}</rss>', "over 50 MB"),
        "elements.xml": (f'<rss version="2.0">{"<a>" * 2_100_000}</rss>', "1,000,000 elements"),
    }
    for name, (content, _) in files.items():
        (folder / name).write_text(content)
    expected = {name: message for name, (_, message) in files.items()}
    expected |= {"huge.xlsx": "over 1,000 MB", "cell.xlsx": "a cell holds over 1 MB", "far.xlsx": "50,000,000 cells"}
    workbook(folder / "huge.xlsx", [b"<c>", *[b"x" * 10**7] * 101])
    workbook(folder / "cell.xlsx", [b"<c>", long.encode()])
    workbook(folder / "far.xlsx", [b'<c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c>'])
    environment = os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, folder, tmp_path / "lake"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    found = dict(line.split(" ", 1) for line in done.stdout.splitlines())
    assert {name: found[name] for name, message in expected.items() if message not in found[name]} == {}
