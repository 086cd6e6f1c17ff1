"""The entry point: parses arguments, runs a command, and turns expected failures into messages."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter

from ..adapters.interrupts import interruptible
from ..adapters.lake.workspace import Workspace
from ..data_contracts.errors import InputError, KnockonError
from ..data_contracts.paths import expanded
from .commands import brief, collect, doctor, export, results, review, run, upkeep
from .terminal import complain, showing_warnings


def _version() -> str:
    from importlib.metadata import version

    return f"knockon {version('knockon')}"


_App = partial(
    App,
    default_parameter=Parameter(negative=(), allow_repeating=True),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_int_as_exit_code_else_zero",
)
app = _App(
    name="knockon",
    help="Finds knock-on effects in text, and lands them in tables that you query with SQL.",
    help_epilogue="--home DIR names the workspace. The default is $KNOCKON_HOME, or ./knockon-data.\n\n"
    "Exit status: 0 done, 1 some work or check failed, 2 bad usage or input.",
    help_format="plaintext",
    version=_version,
)
exports = app.command(App(name="export", help="Write graphs, tables or a trained classifier for other tools."))
for parent, commands in (
    (app, (run.read, run.run, run.plan, run.schedule, upkeep.init, upkeep.fetch, upkeep.install_vllm, upkeep.prune)),
    (app, (results.sql, results.cookbook, results.status, results.explain, results.compare)),
    (app, (collect.collect, brief.brief, export.report, review.review, doctor.doctor)),
    (exports, (export.graphs, export.table, export.query, export.papers, export.classifier)),
):
    for command in commands:
        parent.command(command)


# Takes --home from anywhere on the line. As `app.meta`, it would lose the flag to a query, which may start with "--".
launcher = _App(help_flags=(), version_flags=())


@launcher.default
def _launch(*words: Annotated[str, Parameter(allow_leading_hyphen=True)], home: str = "") -> int:
    if words in ((), ("export",)):
        app.help_print(words, console=app.error_console)
        return 2
    command, bound, unparsed = app.parse_args(words)
    for name, value in bound.arguments.items():
        if isinstance(value, Path):
            bound.arguments[name] = _usable(value)
    workspace = {name: Workspace.at(home and _usable(Path(home))) for name in unparsed}
    with showing_warnings():
        return command(*bound.args, **bound.kwargs, **workspace) or 0


def _usable(given: Path) -> Path:
    path = expanded(given)
    try:
        path.resolve()
    except RuntimeError:
        raise InputError(f"{given} leads into a loop of symbolic links. Give another path.") from None
    if not str(path).startswith("~"):
        return path
    if not path.exists():
        raise InputError(f"{given}: there is no user named {path.parts[0][1:]!r}. Give the path in full.")
    return path.absolute()


def entry_point() -> int:
    status = main()
    # After a Ctrl-C that fell within a library's `exec`, Python would end by the signal, though it was handled.
    exec("")
    gc.freeze()  # or the interpreter spends seconds, on its way out, collecting the libraries' objects
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        # Schedulers stop a job with SIGTERM, and a script's background jobs inherit a SIGINT that is ignored.
        with interruptible(signal.SIGINT, signal.SIGTERM):
            return launcher(sys.argv[1:] if arguments is None else arguments)
    except CycloptsError as error:
        complain(f"{error}\nAdd --help to see what the command takes.")
        return 2
    except KnockonError as error:
        complain(str(error))
        return error.exit_status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        # Each library has an exception of its own for a full disk.
        if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
            complain(f"{error}\nThe disk is full. Free some space and try again; finished work is kept.")
        elif isinstance(error, OSError):
            complain(f"{error}\nMend that and try again; finished work is kept.")
        else:
            raise
        return 1
    except KeyboardInterrupt:
        complain("Interrupted. Finished work is kept, and the next run goes on from there.")
        return 128 + signal.SIGINT
