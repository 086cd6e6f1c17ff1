"""Tweets, and the events, places and times that were found in them."""

from ..table import Column, Table

CORPUS = Column("corpus", "text", "The corpus's name in the experiment file.")
TWEET_ID = Column("tweet_id", "text", "The tweet's id, as text: a number would round it.")
SPAN = (
    Column("span_start", "integer", "Where it starts in the tweet's text, in characters from 0.", minimum=0),
    Column("span_end", "integer", "One past its last character.", minimum=1),
)


def position(whose: str) -> tuple[Column, Column]:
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
        *position("from the tweet's metadata; tweet_positions adds the towns named"),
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
        Column(
            "language",
            "text",
            "Its ISO 639-1 code, such as en; null where the text is too short to tell.",
            nullable=True,
        ),
        Column(
            "platform",
            "text",
            "Where it was posted; null for a plain sheet that does not show it.",
            nullable=True,
            one_of=("x", "bluesky", "mastodon", "reddit", "telegram", "feed"),
        ),
        Column("url", "text", "A link to the original. Twitter's holds no handle.", nullable=True),
        Column("source_file", "text", "The file that it came in; of several, the first by name.", nullable=True),
        Column("author", "text", "A pseudonym of its author, which holds in this workspace alone.", nullable=True),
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
        Column("found_by", "text", "How the trigger was found.", one_of=("label", "reader")),
        Column(
            "arguments", "text", "What it happened to and how many, or its labelled arguments, as JSON.", nullable=True
        ),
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

TABLES: tuple[Table, ...] = (TWEETS, EVENTS, TIME_MENTIONS)
