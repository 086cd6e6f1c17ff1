"""The entry point: parses arguments, runs a command, and turns expected failures into messages."""

import argparse
import errno
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from ..data_contracts.errors import KnockonError
from .parser import build_parser


def entry_point() -> int:
    status = main()
    gc.freeze()  # or the interpreter spends seconds, on its way out, collecting the libraries' objects
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    parser = build_parser()
    options = parser.parse_args(arguments)
    if options.command is None:
        parser.print_help(sys.stderr)
        return 2
    # Schedulers stop a job with SIGTERM, and a script's background jobs inherit a SIGINT that is ignored.
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return _run(options)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _run(options: argparse.Namespace) -> int:
    from .terminal import complain

    try:
        # Imported on demand, so that no command waits for another's libraries.
        return importlib.import_module(f".commands.{options.command.replace('-', '_')}", __package__).run(options)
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
