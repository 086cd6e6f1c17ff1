"""What is causing what, where and since when."""

from ..event_types import STATUSES
from ..table import Column, Table
from .classifiers import CLASSIFIER, CLASSIFIER_ID
from .impacts import EVENT_GROUP, EVENT_TYPE, POSTED_AT, WINDOW_START
from .places import PLACE
from .tweets import CORPUS, TWEET_ID

_SCORED = (CLASSIFIER_ID, CLASSIFIER, CORPUS)
_CAUSE = Column("cause", "text", "The cause's event type; see event_types.")
_EFFECT = Column("effect", "text", "The effect's event type, which is never the cause's.")
_TYPES = (_CAUSE, Column("cause_name", "text", "The cause's name, where it is a named storm.", nullable=True), _EFFECT)
_PATH = (
    Column("path", "text", "The chain's types in order: rain → flood → power_outage."),
    Column(
        "place",
        "text",
        "The town or county of every step. Null for chains within posts of no such place.",
        nullable=True,
    ),
)
_COUNTS = (
    Column(
        "tweets", "integer", "Tweets that state the link as a fact. A retweeted or copied text counts once.", minimum=0
    ),
    Column("forecasts", "integer", "Tweets that only forecast or suppose it, counted likewise.", minimum=0),
    Column(
        "implied",
        "integer",
        "Tweets that report the effect, whose hazard the corpus gives.",
        nullable=True,
        minimum=0,
    ),
    Column(
        "across",
        "integer",
        "Tweets that report the effect soon after another reports the cause nearby.",
        nullable=True,
        minimum=0,
    ),
    Column("postings", "integer", "The reports with all their retweets and copies, within 24 hours.", minimum=0),
    Column("sample_every", "integer", "The corpus keeps one tweet in this many. Counts are of those kept.", minimum=1),
    Column(
        "mean_probability",
        "number",
        "The classifier's mean over reports and forecasts.",
        nullable=True,
        minimum=0,
        maximum=1,
    ),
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
        EVENT_TYPE,
        EVENT_GROUP,
        Column("thing", "text", "Whom or what it happened to, in the tweet's words: 40,000 customers.", nullable=True),
        Column("status", "text", "Whether it happened, is only expected, or is denied.", one_of=STATUSES),
        Column("name", "text", "A named storm's name: Irma.", nullable=True),
        Column("probability", "number", "That the event, its type and its status are right.", minimum=0, maximum=1),
        Column("is_forecast", "boolean", "Whether the status is expected."),
        Column("counted_tweet_id", "text", "The first posting of the tweet's text, which alone counts in cascades."),
    ),
)

CASCADE_POSTS = Table(
    "cascade_posts",
    "One row per text and link between two types: the posts behind cascades.",
    key=("classifier_id", "corpus", "tweet_id", "basis", "cause", "cause_name", "effect"),
    columns=(
        *_SCORED,
        Column("tweet_id", "text", "The post that has the effect."),
        *_TYPES,
        Column(
            "basis",
            "text",
            "How the link is known: the post states it, the corpus implies it, or it runs across two posts.",
            one_of=("stated", "implied", "across"),
        ),
        Column("is_forecast", "boolean", "Whether the cause or the effect is only expected."),
        Column(
            "probability",
            "number",
            "The classifier's, for a stated link. Otherwise this cause's share of the effect's stated causes.",
            minimum=0,
            maximum=1,
        ),
        Column("cause_tweet_id", "text", "The post that has the cause; null where it is implied.", nullable=True),
        Column("cause_event_id", "text", "The cause, in events; null where it is implied.", nullable=True),
        Column("effect_event_id", "text", "The effect, in events."),
        POSTED_AT,
        WINDOW_START,
        *PLACE,
    ),
)

CASCADES = Table(
    "cascades",
    "One row per cause, effect, window and place in which a classifier found the link.",
    key=("classifier_id", "corpus", "cause", "cause_name", "effect", "window_start", "place", "place_kind"),
    columns=(
        *_SCORED,
        *_TYPES,
        WINDOW_START,
        *PLACE,
        *_COUNTS,
        Column("tweets_in_window", "integer", "Texts first posted in the window, anywhere, on any subject.", minimum=1),
        _EXAMPLES,
        Column("example_tweet_ids", "text_list", "The examples' ids, in the same order: the most probable first."),
        Column("forecast_examples", "text_list", "Up to three forecasts."),
    ),
)

CROSS_TWEET_LINKS = Table(
    "cross_tweet_links",
    "One row per effect with no stated cause, and possible cause in an earlier tweet nearby, at most three an event.",
    key=("classifier_id", "corpus", "cause_event_id", "effect_event_id"),
    columns=(
        *_SCORED,
        Column("cause_tweet_id", "text", "The earlier tweet."),
        Column("effect_tweet_id", "text", "The later tweet."),
        Column("cause_event_id", "text", "The candidate cause, in events."),
        Column("effect_event_id", "text", "The candidate effect, in events."),
        _CAUSE,
        _EFFECT,
        Column("hours_apart", "number", "From the earlier tweet to the later.", minimum=0),
        Column("distance_km", "number", "Between the towns that they name, or else their positions.", minimum=0),
        Column(
            "probability",
            "number",
            "This cause's share of the causes that tweets state for this type of effect.",
            minimum=0,
            maximum=1,
        ),
        Column("support", "integer", "The tweets that state this link, on which the probability rests.", minimum=1),
        Column("is_causal", "boolean", "Whether it is the likeliest cause, and counts in cascades.across."),
        Column("validated", "boolean", "Always false: no labels exist for links across tweets."),
    ),
)

CASCADE_SUMMARY = Table(
    "cascade_summary",
    "One row per classifier, corpus, cause and effect: what is causing what, where and since when.",
    key=("classifier_id", "corpus", "cause", "cause_name", "effect"),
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

CASCADE_CHAINS = Table(
    "cascade_chains",
    "One row per place and path of two or more stated cascades, whose steps agree in place and in order of time.",
    key=("classifier_id", "corpus", "path", "place"),
    columns=(
        *_SCORED,
        *_PATH,
        *PLACE[2:],
        Column("event_types", "text_list", "The path's types, with no storm's name."),
        Column("steps", "integer", "Its links.", minimum=2),
        Column("tweets", "integer", "The posts of its least reported step.", minimum=1),
        Column("stated_whole", "integer", "Posts that state every step.", minimum=0),
        Column("first_seen", "timestamp", "When its last step was first reported, in UTC.", nullable=True),
    ),
)

CASCADE_CHAIN_STEPS = Table(
    "cascade_chain_steps",
    "One row per step of a row of cascade_chains, with its posts.",
    key=("classifier_id", "corpus", "path", "place", "step"),
    columns=(
        *_SCORED,
        *_PATH,
        Column("step", "integer", "From 1.", minimum=1),
        _CAUSE,
        _EFFECT,
        Column("tweets", "integer", "Posts that state the step, and agree with the steps beside it.", minimum=1),
        Column("first_seen", "timestamp", "When the first of them was posted, in UTC.", nullable=True),
        Column("tweet_ids", "text_list", "Those posts, the earliest first."),
    ),
)

TABLES = (EVENT_TYPES, CASCADE_POSTS, CASCADES, CROSS_TWEET_LINKS, CASCADE_CHAINS, CASCADE_CHAIN_STEPS)
VIEWS = (CASCADE_SUMMARY,)
