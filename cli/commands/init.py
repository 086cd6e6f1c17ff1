import argparse
import shlex
import shutil

from ...data_contracts.errors import InputError
from ...examples import EXAMPLE, STARTER
from ..terminal import say


def run(options: argparse.Namespace) -> int:
    experiment = options.folder / "experiment.toml"
    copies = {experiment: STARTER} | {
        options.folder / "data" / file.name: file for file in (EXAMPLE.parent / "data").iterdir() if file.is_file()
    }
    if taken := [path for path in copies if path.exists()]:
        raise InputError(f"{taken[0]} exists already, and nothing was written. Name another folder.")
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    say(f"Wrote {experiment}, with invented inputs in {options.folder / 'data'} for you to replace.")
    say(f"Next: knockon run {shlex.quote(str(experiment))}")
    return 0
