"""The two papers' tables, with a workspace's results in them."""

from collections.abc import Sequence

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from ..lake.workspace import Workspace
from ..warehouse.query import ask, reading, without_empty_columns
from ..warehouse.statements import sql_files
from .tables import experiments
from .typesetting import FORMATS


def paper_tables(workspace: Workspace, names: Sequence[str], experiment: str | None, form: str) -> str:
    """The named tables, or else all that have rows, for each experiment in turn."""
    # A file's number gives its order, and its first line is the caption.
    queries = {name.partition("_")[2]: query for name, query in sql_files("papers").items()}
    for name in names:
        if name not in queries:
            raise InputError(f"The papers have no table named {name!r}. {suggestion(name, queries)}")
    typeset, unfilled = [], dict.fromkeys(names)
    with reading(workspace) as connection:
        connection.execute(sql_files("export")["paper_macros"])
        for chosen in experiments(connection, experiment):
            for name in dict.fromkeys(names) or queries:
                table = without_empty_columns(ask(connection, queries[name], [chosen]))
                if table.rows:
                    caption = queries[name].partition("\n")[0].removeprefix("-- ")
                    typeset.append(FORMATS[form](f"{caption} Experiment: {chosen}.", table))
                    unfilled.pop(name, None)
    if unfilled or not typeset:
        raise InputError(
            f"There are no results for {', '.join(unfilled) or 'any of the tables'}. "
            "Run an experiment with the graphs, the reference or the classifiers that it shows."
        )
    return "\n".join(typeset)
