"""Writes the manual's generated pages: `python -m knockon.adapters.export.reference docs`."""

import argparse
from pathlib import Path

from ..lake.atomic import write_text
from .dictionary import data_dictionary
from .settings import settings_reference

MARKER = "<!-- Generated from here on. -->\n"
PAGES = {"settings.md": settings_reference, "tables.md": data_dictionary}


def regenerated(page: Path) -> str:
    """The page's own words, up to the marker, and then what the contracts say today."""
    own = page.read_text(encoding="utf-8").partition(MARKER)[0]
    return own + MARKER + "\n".join(PAGES[page.name]()) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rewrites the reference pages, from their markers on.")
    parser.add_argument("docs", type=Path)
    for page in map(parser.parse_args().docs.joinpath, PAGES):
        write_text(page, regenerated(page))
