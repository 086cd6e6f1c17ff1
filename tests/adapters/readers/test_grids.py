import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.adapters.readers.scan.grids import split_rows

quick = settings(derandomize=True, max_examples=100, deadline=None)


@quick
@given(st.lists(st.lists(st.text('a,;\t"\né', max_size=6), min_size=2, max_size=4)), st.sampled_from(",;\t|"))
def test_written_rows_come_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    file.seek(0)
    assert [row.cells for row in split_rows(file, separator)] == rows


@quick
@given(st.text('a,"\n ', max_size=40))
def test_every_line_belongs_to_one_row_however_broken(text):
    rows = list(split_rows(io.StringIO(text + "\n"), ","))
    lines = text.split("\n")
    assert "\n".join(row.raw for row in rows) == text
    assert all(lines[row.line - 1] == row.raw.partition("\n")[0] for row in rows)
