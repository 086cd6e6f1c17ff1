"""Tweets, and the events, places and times that were found in them."""

from ..table import Column, Table

CORPUS = Column("corpus", "text", "The corpus's name in the experiment file.")
TWEET_ID = Column("tweet_id", "text", "The tweet's id, as text: a number would round it.")
SPAN = (
    Column("span_start", "integer", "Where it starts in the tweet's text, in characters from 0.", minimum=0),
    Column("span_end", "integer", "One past its last character.", minimum=1),
)


def _position(whose: str) -> tuple[Column, Column]:
    return (
        Column("latitude", "number", f"Degrees north, {whose}.", nullable=True, minimum=-90, maximum=90),
        Column("longitude", "number", f"Degrees east, {whose}.", nullable=True, minimum=-180, maximum=180),
    )


TWEETS = Table(
    "tweets",
    "One row per tweet that was kept, after merging duplicates and sampling.",
    key=("corpus", "tweet_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("text", "text", "The full text."),
        Column("posted_at", "timestamp", "When it was posted, in UTC.", nullable=True),
        *_position("from the tweet's metadata; tweet_positions adds the towns named"),
        Column(
            "position_source",
            "text",
            "Whether the position is a point or the centre of a place's box.",
            nullable=True,
            one_of=("gps", "box"),
        ),
        Column("place", "text", "The place's name in the tweet's metadata.", nullable=True),
        Column("is_retweet", "boolean", "Whether it repeats another tweet."),
        Column("labelled", "boolean", "Whether its events and their causal links came with it."),
    ),
)

EVENTS = Table(
    "events",
    "One row per mention of an event in a tweet.",
    key=("corpus", "event_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("event_id", "text", "The tweet's id and the event's place in its text, from 1: 9017-2."),
        Column("trigger", "text", "The word or words that name the event."),
        *SPAN,
        Column("found_by", "text", "How the trigger was found.", one_of=("label", "tagger", "pattern")),
        Column(
            "arguments", "text", "What it happened to and how many, or its labelled arguments, as JSON.", nullable=True
        ),
    ),
)

PLACE_MENTIONS = Table(
    "place_mentions",
    "One row per place named in a tweet's text. Places are from GeoNames (CC BY 4.0).",
    key=("corpus", "tweet_id", "span_start"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("mention", "text", "The name as the tweet has it."),
        *SPAN,
        Column("place", "text", "The place that it was taken to mean, if any: Rockport, TX, US.", nullable=True),
        Column(
            "kind", "text", "What sort of place that is.", nullable=True, one_of=("town", "county", "state", "country")
        ),
        *_position("for a town"),
    ),
)

TIME_MENTIONS = Table(
    "time_mentions",
    "One row per time named in a tweet's text.",
    key=("corpus", "tweet_id", "span_start"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("mention", "text", "The expression as the tweet has it: last night."),
        *SPAN,
        Column("moment", "timestamp", "The time meant, in UTC, or the start of the date meant.", nullable=True),
        Column("grain", "text", "Whether it names a time of day or just a date.", one_of=("hour", "day")),
    ),
)

TWEET_POSITIONS = Table(
    "tweet_positions",
    "One row per tweet that can be put on a map: by its own position or else by the first town that it names.",
    key=("corpus", "tweet_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        *_position("of the tweet or the town"),
        Column(
            "position_source",
            "text",
            "Whether the position is a point, the centre of a place's box, or a town named in the text.",
            one_of=("gps", "box", "mention"),
        ),
        Column("place", "text", "The town named, or the one nearest to the position: Rockport, TX, US."),
    ),
)

TABLES: tuple[Table, ...] = (TWEETS, EVENTS, PLACE_MENTIONS, TIME_MENTIONS, TWEET_POSITIONS)
