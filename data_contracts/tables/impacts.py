"""What happened, where, since when and how it is going, with or without a stated cause."""

from ..event_types import GROUPS, STATUSES
from ..table import Column, Table
from .places import ELSEWHERE, PLACE, SITE
from .tweets import CORPUS, TWEET_ID

EVENT_TYPE = Column("event_type", "text", "What happened, as one of the labelling guide's types: flood, power_outage.")
EVENT_GROUP = Column("event_group", "text", "The type's group.", one_of=GROUPS)
WINDOW_START = Column(
    "window_start", "timestamp", "The window's start, in UTC; null for posts with no time.", nullable=True
)
POSTED_AT = Column("posted_at", "timestamp", "When the post was made, in UTC.", nullable=True)
_KIND = (CORPUS, EVENT_TYPE, EVENT_GROUP)
_COUNTS = (
    Column("tweets", "integer", "Posts that report it. A retweeted or copied text counts once.", minimum=0),
    Column("expected", "integer", "Posts that only expect, fear or ask for it, counted likewise.", minimum=0),
    Column("denied", "integer", "Posts that say that it did not happen.", minimum=0),
    Column(
        "authors", "integer", "Distinct authors of the reports; null if the files name none.", nullable=True, minimum=1
    ),
    Column("postings", "integer", "The reports with all their retweets and copies, within 24 hours.", minimum=0),
    Column("first_seen", "timestamp", "When the first report in the collection was posted, in UTC.", nullable=True),
    Column("last_seen", "timestamp", "When the last one was.", nullable=True),
)
_EXAMPLE_IDS = Column("example_tweet_ids", "text_list", "Up to three reports, the most probable first.")

IMPACT_POSTS = Table(
    "impact_posts",
    "One row per text and type of event in it: the posts behind impacts. Vague and doubtful events are left out.",
    key=("corpus", "tweet_id", "event_type"),
    columns=(
        *_KIND,
        TWEET_ID,
        Column("event_id", "text", "The event, in events. Of several of one type, a reported one comes first."),
        Column("status", "text", "Whether it happened, is only expected, or is denied.", one_of=STATUSES),
        Column("probability", "number", "That the event, its type and its status are right.", minimum=0, maximum=1),
        Column("storm", "text", "The named storm that the post is about, if it names just one.", nullable=True),
        Column("thing", "text", "Whom or what it happened to, in the post's words.", nullable=True),
        Column("figure", "number", "The number in the thing: 40000, for 40,000 customers.", nullable=True, minimum=0),
        Column("unit", "text", "What the figure counts: customers.", nullable=True),
        POSTED_AT,
        WINDOW_START,
        *PLACE,
        SITE,
        Column(ELSEWHERE.name, "boolean", "Whether it is about another region or storm. Such a post is in no count."),
        Column("postings", "integer", "The post with its retweets and copies, within 24 hours.", minimum=1),
    ),
)

IMPACTS = Table(
    "impacts",
    "One row per type of event, place and window: what is out, closed or damaged, with or without a stated cause.",
    key=("corpus", "event_type", "window_start", "place", "place_kind"),
    columns=(
        *_KIND,
        *PLACE,
        WINDOW_START,
        *_COUNTS,
        Column("tweets_in_window", "integer", "Texts first posted in the window, anywhere, on any subject.", minimum=1),
        _EXAMPLE_IDS,
    ),
)

IMPACT_SUMMARY = Table(
    "impact_summary",
    "One row per corpus and type of event: how many report it, where, since when, and whether that is growing.",
    key=("corpus", "event_type"),
    columns=(
        *_KIND,
        *_COUNTS,
        Column(
            "elsewhere", "integer", "Reports about another region or storm, which are in no other count.", minimum=0
        ),
        Column(
            "seen_after_gap",
            "boolean",
            "Whether first_seen closely follows a hole or the collection's start, so that it may have begun earlier.",
        ),
        Column(
            "trend",
            "text",
            "Of its share of all posts, in the last trend_hours against the span before.",
            one_of=("growing", "steady", "fading", "too few"),
        ),
        Column("trend_hours", "number", "The length of each span, not counting holes.", nullable=True, minimum=0),
        Column(
            "trend_ratio", "number", "The later share over the earlier, source by source.", nullable=True, minimum=0
        ),
        Column("trend_low", "number", "The low end of the ratio's 95% interval.", nullable=True, minimum=0),
        Column("trend_high", "number", "Its high end.", nullable=True, minimum=0),
        Column("places", "integer", "How many places have a report.", minimum=0),
        Column("top_places", "text_list", "Up to five of them: towns and counties first, and by their reports."),
        Column("top_things", "text_list", "Up to five things that it happened to, the most reported first."),
        _EXAMPLE_IDS,
    ),
)

COLLECTION_WINDOWS = Table(
    "collection_windows",
    "One row per window of a scored corpus that has posts: the volume against which reports are to be read.",
    key=("corpus", "window_start"),
    columns=(
        CORPUS,
        WINDOW_START,
        Column("window_hours", "number", "The window's length.", minimum=0),
        Column("tweets", "integer", "Texts first posted in it.", minimum=0),
        Column("postings", "integer", "All its posts, with retweets and copies.", minimum=1),
    ),
)

COLLECTION_GAPS = Table(
    "collection_gaps",
    "One row per hole in a scored corpus, or change of its sources. Counts there say nothing of the disaster.",
    key=("corpus", "kind", "gap_start", "source"),
    columns=(
        CORPUS,
        Column("kind", "text", "What happened to the collection.", one_of=("hole", "source starts", "source ends")),
        Column("gap_start", "timestamp", "The last post before a hole, or the source's first or last post."),
        Column("gap_end", "timestamp", "The first post after a hole; otherwise as gap_start."),
        Column("source", "text", "One of the source's files.", nullable=True),
    ),
)

IMPACT_THINGS = Table(
    "impact_things",
    "One row per corpus, type and thing: which roads, plants and hospitals are reported.",
    key=("corpus", "event_type", "thing"),
    columns=(
        *_KIND,
        Column("thing", "text", "In the posts' commonest spelling. Things with a figure are in impact_figures."),
        *(column for column in _COUNTS if column.name in ("tweets", "first_seen", "last_seen")),
        Column("tweet_ids", "text_list", "The reports, the earliest first."),
    ),
)

IMPACT_FIGURES = Table(
    "impact_figures",
    "One row per corpus, type, unit and day: the range that posts state. Figures repeat, so never add them up.",
    key=("corpus", "event_type", "unit", "day"),
    columns=(
        *_KIND,
        Column("unit", "text", "What the figures count: customers, people, homes."),
        Column("day", "timestamp", "The UTC day; null for posts with no time.", nullable=True),
        Column("low", "number", "The least figure stated.", minimum=0),
        Column("high", "number", "The greatest.", minimum=0),
        Column("most_stated", "number", "The one that most posts state; of several, the greatest.", minimum=0),
        Column("tweets", "integer", "Posts that state a figure.", minimum=1),
        Column("tweet_ids", "text_list", "Those posts, the greatest figure first."),
    ),
)

TABLES: tuple[Table, ...] = (IMPACT_POSTS, IMPACTS, IMPACT_SUMMARY, COLLECTION_WINDOWS, COLLECTION_GAPS)
VIEWS: tuple[Table, ...] = (IMPACT_THINGS, IMPACT_FIGURES)
