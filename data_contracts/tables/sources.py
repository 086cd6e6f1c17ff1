"""What every reader of input files accounts for."""

from ..table import Column, Table

SOURCE = Column("source", "text", "The section of the experiment file that names the input: pairs.polaris4.")

REJECTED_ROWS = Table(
    "rejected_rows",
    "One row per input row that could not be used.",
    key=(),
    columns=(
        SOURCE,
        Column("file", "text", "The file's name."),
        Column("line", "integer", "The line, or a sheet's row or an array's item, from 1.", nullable=True),
        Column("reason", "text", "Why the row could not be used."),
        Column("raw", "text", "The row as it stood in the file."),
    ),
)

SOURCE_ROWS = Table(
    "source_rows",
    "One row per source: what became of its input rows.",
    key=("source",),
    columns=(
        SOURCE,
        Column(
            "rows_read",
            "integer",
            "Rows read, empty ones aside: the sum of the counts that follow.",
            minimum=0,
        ),
        Column("kept", "integer", "Rows that were used.", minimum=0),
        Column("sampled_out", "integer", "Rows left out by a sample, a limit or their own flag.", minimum=0),
        Column("duplicates", "integer", "Rows that repeat another.", minimum=0),
        Column("rejected", "integer", "Rows that could not be used; rejected_rows has each.", minimum=0),
    ),
)
