"""Where a corpus's disaster is, and where each of its posts says that things happened."""

from ..table import Column, Table
from .tweets import CORPUS, SPAN, TWEET_ID, position

PLACE = (
    Column("place", "text", "Where it happened, within the region: Katy, TX, US. Null if unknown.", nullable=True),
    Column(
        "place_kind",
        "text",
        "What the post names, or sender: it names no place, and was sent from near this town.",
        nullable=True,
        one_of=("town", "county", "state", "country", "sender"),
    ),
    Column("latitude", "number", "Degrees north, of the place.", nullable=True, minimum=-90, maximum=90),
    Column("longitude", "number", "Degrees east, of the place.", nullable=True, minimum=-180, maximum=180),
)
SITE = Column("site", "text", "The first road, river or facility that the post names, in its words.", nullable=True)
ELSEWHERE = Column("elsewhere", "boolean", "Whether all the places that the post names lie outside the region.")

PLACE_MENTIONS = Table(
    "place_mentions",
    "One row per place named in a tweet's text. Places are from GeoNames (CC BY 4.0).",
    key=("corpus", "tweet_id", "span_start"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("mention", "text", "The name as the tweet has it."),
        *SPAN,
        Column(
            "place",
            "text",
            "The place that it was taken to mean, if any, or the town in a facility's name: Rockport, TX, US.",
            nullable=True,
        ),
        Column(
            "kind",
            "text",
            "What the name stands for, if that is known. Water is a river, lake, reservoir or dam.",
            nullable=True,
            one_of=("town", "county", "state", "country", "road", "water", "facility"),
        ),
        *position("for a town"),
    ),
)

TWEET_POSITIONS = Table(
    "tweet_positions",
    "One row per tweet that can be put on a map: by its own position or else by the first town that it names.",
    key=("corpus", "tweet_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        *position("of the tweet or the town"),
        Column(
            "position_source",
            "text",
            "Whether the position is a point, the centre of a place's box, or a town named in the text.",
            one_of=("gps", "box", "mention"),
        ),
        Column("place", "text", "The town named, or the one nearest to the position: Rockport, TX, US."),
    ),
)

TWEET_PLACES = Table(
    "tweet_places",
    "One row per post that names a place, or was sent from within the region: the place that its reports count for.",
    key=("corpus", "tweet_id"),
    columns=(CORPUS, TWEET_ID, *PLACE, SITE, ELSEWHERE),
)

REGIONS = Table(
    "regions",
    "One row per period and part of the region that its posts are about. A period with no rows has no known region.",
    key=("corpus", "period", "place"),
    columns=(
        CORPUS,
        Column("period", "text", "The period's first day, or undated."),
        Column("place", "text", "The area, or the circle's centre."),
        Column("kind", "text", "What sort of part it is.", one_of=("county", "state", "country", "circle")),
        *position("of the area's middle or the circle's centre"),
        Column("radius_km", "number", "Of a circle.", nullable=True, minimum=0),
        Column("source", "text", "Whether the posts or the experiment gave it.", one_of=("inferred", "given")),
    ),
)

TABLES: tuple[Table, ...] = (PLACE_MENTIONS, TWEET_POSITIONS, TWEET_PLACES, REGIONS)
