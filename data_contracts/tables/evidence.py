"""How sure one can be of the classifiers' scores."""

from ..table import Table

TABLES: tuple[Table, ...] = ()
VIEWS: tuple[Table, ...] = ()
