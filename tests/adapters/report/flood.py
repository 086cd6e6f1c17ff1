"""An invented flood, read by the ready reader, with a hole in its collection on 2 May."""

from datetime import datetime

from tests.adapters.report.sample import MARKUP, runs
from tests.fakes.results import rows

HOUSTON = ("Houston, TX, US", "town", 29.76, -95.36)
BELLAIRE = ("Bellaire, TX, US", "town", 29.71, -95.46)
AUSTIN = ("Austin, TX, US", "town", 30.27, -97.74)
AMBATTUR = ("Ambattur, IN", "town", 13.1, 80.16)
NOWHERE = (None,) * 4
FLOOD_POSTS = 23

# The id, day, place, text, type, status and thing of each.
_POSTS = [
    ("p1", 1, HOUSTON, "Flood cut power to 4,000 customers", "power_outage", "reported", "4,000 customers"),
    ("p2", 3, BELLAIRE, "Dark at 1204 Elm Street, call 713-555-0142 @ann_b", "power_outage", "reported", "1204 Elm"),
    ("p3", 3, NOWHERE, "We may lose power", "power_outage", "expected", None),
    ("p4", 3, AUSTIN, f"Mill Bridge is shut {MARKUP}", "road_closure", "reported", "Mill Bridge"),
    ("p5", 3, AMBATTUR, "Taps are dry", "water_outage", "reported", None),
    ("far", 3, NOWHERE, "Power is out on another coast", "power_outage", "reported", None),
    *(
        (f"f{n:02}", 1, HOUSTON, f"The bayou is over its bank {n}", "flood", "reported", None)
        for n in range(FLOOD_POSTS)
    ),
]
_URLS = {"p1": "https://example.org/p1", "p2": "javascript:alert(1)"}
_FIGURES = {"p1": (4000, "customers"), "p2": (1204, "elm")}
_READER = {"classifier_id": "reader-1", "classifier": "reader", "corpus": "bayou"}
_CHAIN = {"path": "rain → flood → power_outage", "place": HOUSTON[0], **_READER}


def _at(day, hour=6):
    return datetime(2030, 5, day, hour)


FLOOD = {
    "runs": runs(),
    "classifiers": rows(
        "classifier_id classifier model variant seed was_saved training_corpora",
        ("reader-1", "reader", "reader", "full", 0, True, "CrisisLex, IDRISI, written"),
    ),
    "corpus_coverage": rows("was_tested", [False], **_READER),
    "tweets": rows(
        "corpus tweet_id posted_at text url",
        *(("bayou", post, _at(day), text, _URLS.get(post)) for post, day, _, text, *_ in _POSTS),
        ("lessons", "t1", _at(9), "Rain causes floods", None),
    ),
    "impact_posts": rows(
        "tweet_id posted_at window_start place place_kind latitude longitude "
        "event_type status thing figure unit elsewhere",
        *(
            (post, _at(day), _at(day), *place, *found, *_FIGURES.get(post, (None, None)), post == "far")
            for post, day, place, _, *found in _POSTS
        ),
        corpus="bayou",
        probability=0.9,
    ),
    "impact_summary": rows(
        "event_type event_group",
        ("flood", "hazard"),
        *((name, "lifeline") for name in ("power_outage", "road_closure", "water_outage")),
        corpus="bayou",
        trend="too few",
    ),
    "cascade_posts": rows(
        "tweet_id cause cause_name effect basis posted_at",
        ("p1", "flood", None, "power_outage", "stated", _at(1)),
        ("p2", "flood", None, "power_outage", "implied", _at(3)),
        ("f00", "rain", None, "flood", "stated", _at(1)),
        ("f01", "cyclone", "Ada", "flood", "stated", _at(1)),
        ("f02", "cyclone", "Bo", "flood", "stated", _at(1)),
        is_forecast=False,
        **_READER,
    ),
    "cascade_chains": rows("tweets stated_whole", (1, 0), **_CHAIN),
    "cascade_chain_steps": rows("step tweet_ids", (1, ["f00"]), (2, ["p1"]), **_CHAIN),
    "collection_windows": rows("window_start tweets", (_at(1), 90), (_at(3), 40), corpus="bayou", window_hours=6),
    "collection_gaps": rows("kind gap_start gap_end", ("hole", _at(1, 11), _at(3)), corpus="bayou"),
    "review_precision": rows(
        "claim answered correct low high reader_changed",
        ("link", 50, 40, 0.67, 0.89, False),
        ("report", 9, 1, 0.02, 0.44, True),
        corpus="bayou",
    ),
    "rejected_rows": rows("source file line reason", ("bayou", "a.csv", 2, "'mail ann@example.org' is no time")),
}
