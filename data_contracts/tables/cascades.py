"""What is causing what, where and since when."""

from ..event_types import GROUPS, STATUSES
from ..table import Column, Table
from .classifiers import CLASSIFIER, CLASSIFIER_ID
from .tweets import CORPUS, TWEET_ID

_SCORED = (CLASSIFIER_ID, CLASSIFIER, CORPUS)
_TYPES = (
    Column("cause", "text", "The cause's event type; see event_types."),
    Column("effect", "text", "The effect's event type, which is never the cause's."),
)
_COUNTS = (
    Column("tweets", "integer", "Tweets that report the link. A retweeted or copied text counts once.", minimum=0),
    Column("forecasts", "integer", "Tweets that only forecast or suppose it, counted likewise.", minimum=0),
    Column("postings", "integer", "The reports with all their retweets and copies, within 24 hours.", minimum=0),
    Column("sample_every", "integer", "The corpus keeps one tweet in this many. Counts are of those kept.", minimum=1),
    Column("mean_probability", "number", "The classifier's mean over reports and forecasts.", minimum=0, maximum=1),
    Column("first_seen", "timestamp", "When the first report in the sample was posted, in UTC.", nullable=True),
    Column("first_forecast", "timestamp", "When the first forecast in the sample was posted.", nullable=True),
)
_EXAMPLES = Column("examples", "text_list", "Up to three reports, less their links and any leading RT @name.")

EVENT_TYPES = Table(
    "event_types",
    "One row per event of a scored corpus and classifier. An event has the same type under every classifier.",
    key=("classifier_id", "corpus", "event_id"),
    columns=(
        *_SCORED,
        TWEET_ID,
        Column("event_id", "text", "The event, in events."),
        Column("trigger", "text", "The word or words that name the event."),
        Column("event_type", "text", "What happened, as one of the labelling guide's types: flood, power_outage."),
        Column("event_group", "text", "The type's group.", one_of=GROUPS),
        Column("thing", "text", "Whom or what it happened to, in the tweet's words: 40,000 customers.", nullable=True),
        Column("status", "text", "Whether it happened, is only expected, or is denied.", one_of=STATUSES),
        Column("name", "text", "A named storm's name: Irma.", nullable=True),
        Column("probability", "number", "That the event, its type and its status are right.", minimum=0, maximum=1),
        Column("is_forecast", "boolean", "Whether the status is expected."),
        Column("counted_tweet_id", "text", "The first posting of the tweet's text, which alone counts in cascades."),
    ),
)

CASCADES = Table(
    "cascades",
    "One row per cause, effect, window and place in which a classifier found the link reported or forecast.",
    key=("classifier_id", "corpus", "cause", "effect", "window_start", "place"),
    columns=(
        *_SCORED,
        *_TYPES,
        Column("window_start", "timestamp", "The window's start, in UTC; null for tweets with no time.", nullable=True),
        Column("place", "text", "The first town named, or else the nearest; null where unknown.", nullable=True),
        Column("latitude", "number", "Degrees north, of the place.", nullable=True, minimum=-90, maximum=90),
        Column("longitude", "number", "Degrees east, of the place.", nullable=True, minimum=-180, maximum=180),
        *_COUNTS,
        Column("tweets_in_window", "integer", "Texts first posted in the window, anywhere, on any subject.", minimum=1),
        _EXAMPLES,
        Column("example_tweet_ids", "text_list", "The examples' ids, in the same order: the most probable first."),
        Column("forecast_examples", "text_list", "Up to three forecasts."),
    ),
)

CROSS_TWEET_LINKS = Table(
    "cross_tweet_links",
    "Unvalidated. One row per event and possible cause in an earlier tweet nearby, at most three an event.",
    key=("classifier_id", "corpus", "cause_event_id", "effect_event_id"),
    columns=(
        *_SCORED,
        Column("cause_tweet_id", "text", "The earlier tweet."),
        Column("effect_tweet_id", "text", "The later tweet."),
        Column("cause_event_id", "text", "The candidate cause, in events."),
        Column("effect_event_id", "text", "The candidate effect, in events."),
        *_TYPES,
        Column("hours_apart", "number", "From the earlier tweet to the later.", minimum=0),
        Column("distance_km", "number", "Between the towns that they name, or else their positions.", minimum=0),
        Column(
            "probability",
            "number",
            "The classifier's mean for these two types within single tweets, shrunk toward its mean for all pairs.",
            minimum=0,
            maximum=1,
        ),
        Column("support", "integer", "The tweets with both types, on which the probability rests.", minimum=1),
        Column("is_causal", "boolean", "Whether the probability reaches the classifier's threshold."),
        Column("validated", "boolean", "Always false: no labels exist for links across tweets."),
    ),
)

CASCADE_SUMMARY = Table(
    "cascade_summary",
    "One row per classifier, corpus, cause and effect: what is causing what, where and since when.",
    key=("classifier_id", "corpus", "cause", "effect"),
    columns=(
        *_SCORED,
        *_TYPES,
        *_COUNTS,
        Column("last_window", "timestamp", "The start of the last window with a report.", nullable=True),
        Column("peak_window", "timestamp", "The start of the window with the most reports.", nullable=True),
        Column("places", "integer", "How many places have a report."),
        Column("top_places", "text_list", "Up to five of them, those with the most reports first."),
        _EXAMPLES,
    ),
)

TABLES = (EVENT_TYPES, CASCADES, CROSS_TWEET_LINKS)
VIEWS = (CASCADE_SUMMARY,)
