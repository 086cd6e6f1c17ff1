"""What the report shows of each scored corpus: its cascades, when and where, on a map of the region."""

from .coasts import map_around
from .packing import pack
from .source import Source

MAX_CASCADES = 200
MAX_PLACES = 300


def cascade_blocks(source: Source) -> dict[str, str]:
    scored = source.rows("scored_corpora")
    blocks, maps = {}, {}
    for number, corpus in enumerate(scored):
        name = corpus["corpus"]
        everything, *cascades = source.rows("cascades", corpus["classifier_id"], name, MAX_CASCADES, MAX_PLACES)
        blocks[f"cascades-{number}"] = pack({"everything": everything, "cascades": cascades})
        if name not in maps and everything["places"]:
            maps[name] = f"map-{len(maps)}"
            blocks[maps[name]] = pack(map_around(everything["places"]))
        corpus["map"] = maps.get(name)
    return blocks | {"corpora": pack(scored)} if scored else {}
