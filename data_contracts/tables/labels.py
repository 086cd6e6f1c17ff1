"""Where labels came from."""

from ..table import Table

TABLES: tuple[Table, ...] = ()
