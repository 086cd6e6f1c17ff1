"""The commands. A function's signature is its command line, and its docstring is its help.

Each imports what it needs when it is called, so that no command waits for another's libraries.
"""

import re
from typing import Annotated

from cyclopts import Parameter

from ...adapters.lake.workspace import Workspace


def _is_no_flag(_: type, text: str) -> None:
    if re.fullmatch(r"--?[a-zA-Z]\S*", text):
        raise ValueError("There is no such option.")


# The workspace that --home names.
Home = Annotated[Workspace, Parameter(parse=False)]
# Text that may start with a hyphen, as a query does with a comment.
FreeText = Annotated[str, Parameter(allow_leading_hyphen=True, validator=_is_no_flag)]
