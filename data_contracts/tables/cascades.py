"""What is causing what, where and since when."""

from ..table import Table

TABLES: tuple[Table, ...] = ()
VIEWS: tuple[Table, ...] = ()
