"""Invented results, as the tables that a brief reads."""

import json
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise

from knockon.data_contracts.event_types import GROUP_OF

START = datetime(2024, 10, 8)
READY = {"model": "reader", "was_saved": True, "training_corpora": "CrisisLex, IDRISI, written"}


class Results:
    """Posts are added one by one, and the counts follow from them."""

    def __init__(self):
        self._tables, self._summaries = defaultdict(list), defaultdict(dict)

    def add(self, table, **row):
        self._tables[table].append(row)

    def post(self, corpus, text, hour=0, **columns):
        tweet_id = f"{corpus[:6]}-{len(self._tables['tweets'])}"
        posted_at = None if hour is None else START + timedelta(hours=hour)
        row = {"url": f"https://example.org/{len(self._tables['tweets'])}", "author": tweet_id, "language": "en"}
        self.add("tweets", corpus=corpus, tweet_id=tweet_id, text=text, posted_at=posted_at, **row | columns)
        return {"corpus": corpus, "tweet_id": tweet_id, "posted_at": posted_at}

    def report(self, corpus, event_type, text, hour=0, cause=None, post=None, **columns):
        key = self.post(corpus, text, hour, **post or {})
        row = {"event_type": event_type, "status": "reported", "probability": 0.9, "elsewhere": False}
        self.add("impact_posts", **key, **row | columns, event_group=GROUP_OF.get(event_type, "lifeline"))
        if cause:
            self.link(key, cause, event_type)
        return key

    def link(self, key, cause, effect, **columns):
        row = {"classifier_id": "reader-1", "basis": "stated", "is_forecast": False, "probability": 0.9}
        self.add("cascade_posts", **key, cause=cause, effect=effect, **row | columns)

    def chain(self, types, posts, place):
        key = {"classifier_id": "reader-1", "corpus": posts[0]["corpus"], "path": " → ".join(types), "place": place}
        self.add(
            "cascade_chains", **key, event_types=types, tweets=1, stated_whole=0, first_seen=posts[-1]["posted_at"]
        )
        for step, post in enumerate(posts, 1):
            self.add("cascade_chain_steps", **key, step=step, tweet_ids=[post["tweet_id"]])

    def summary(self, corpus, event_type, **columns):
        self._summaries[corpus, event_type] |= columns

    def tables(self, unscored=(), **settings):
        tables, kinds = dict(self._tables), defaultdict(list)
        for row in tables["impact_posts"]:
            kinds[row["corpus"], row["event_type"], row["event_group"]].append(row)
        tables["impact_summary"] = [self._summary(*key, rows) for key, rows in kinds.items()]
        corpora = [row["corpus"] for row in tables["tweets"] if row["corpus"] not in unscored]
        tables["collection_windows"] = [{"corpus": name, "tweets": corpora.count(name)} for name in set(corpora)]
        reader = {"classifier": "reader", "classifier_id": "reader-1", "variant": "full", **READY}
        tables["classifiers"] = [*tables.get("classifiers", []), reader]
        return tables | {"runs": [{"settings": json.dumps(settings)}]}

    def _summary(self, corpus, event_type, group, rows):
        statuses = [row["status"] for row in rows if not row["elsewhere"]]
        times = [r["posted_at"] for r in rows if r["status"] == "reported" and not r["elsewhere"] and r["posted_at"]]
        return {
            **{"corpus": corpus, "event_type": event_type, "event_group": group},
            **{"tweets": statuses.count("reported"), "authors": statuses.count("reported") or None},
            **{"expected": statuses.count("expected"), "denied": statuses.count("denied")},
            **{"first_seen": min(times, default=None), "last_seen": max(times, default=None)},
            **{"elsewhere": len(rows) - len(statuses), "seen_after_gap": False, "trend": "too few"},
        } | self._summaries[corpus, event_type]


MARKUP = "Road shut <script>alert(1)</script> | **b** [x](javascript:x) ![i](//e.org/i) `c` www.e.org $5 a@b #1 :smile:"
TOWN = {"place": "Tampa, FL, US", "place_kind": "town"}


def two_storms():
    results = Results()
    report = results.report
    customers = {"unit": "customers", **TOWN}
    report("gale", "power_outage", "lol the power is out at my place", 30, probability=0.99)
    report("gale", "power_outage", "Is the power out for everybody in the north end?", 31, probability=0.99)
    for hour, figure in ((32, 500), (33, 800), (60, 4000), (61, 4000)):
        text = f"Utility counts {figure} customers without power across Tampa at hour {hour}"
        outage = report(
            "gale", "power_outage", text, hour, "flood", thing=f"{figure} customers", figure=figure, **customers
        )
    report("gale", "power_outage", "Outages are likely tonight", 1, status="expected")
    report("gale", "power_outage", "The lights never went off", 40, status="denied")
    report(
        "gale",
        "power_outage",
        "Lagos has 9000 customers in the dark",
        40,
        elsewhere=True,
        figure=9000,
        unit="customers",
    )
    results.summary("gale", "power_outage", trend="growing", trend_low=1.42, trend_high=3.06, trend_hours=24)
    for hour in range(70):
        report("gale", "water_outage", "The taps have run dry across the whole east side", 20 + hour / 70)
    boil = report(
        "gale",
        "water_outage",
        "Boil notice issued for Largo after the pumps stopped",
        62,
        "power_outage",
        probability=0.76,
        place="Largo, FL, US",
        place_kind="town",
    )
    results.chain(["flood", "power_outage", "water_outage"], [outage, boil], "Tampa, FL, US")
    report("gale", "spill", "Acid is leaking from the Norvex plant beside the river", 63, "flood", thing="Norvex plant")
    results.summary("gale", "spill", seen_after_gap=True)
    results.add(
        "collection_gaps",
        corpus="gale",
        kind="hole",
        gap_start=START + timedelta(hours=41),
        gap_end=START + timedelta(hours=59),
    )
    text = "Grandma is trapped at 4512 Elm Street, call 813-555-0142 or tell @JaneRoe today"
    report("gale", "stranded", text, 35, thing="JaneRoe", site="4512 Elm", post={"url": "javascript:alert(1)"})
    report("gale", "road_closure", MARKUP, 36, post={"url": 'https://example.org/a_(b)"<c>|d'})
    report(
        "gale", "death", "The flood has left 3 people dead in the county", 37, thing="3 people", figure=3, unit="people"
    )
    report("gale", "death", "Woman, 81, is found dead beside the river today", 38, thing="81")
    report("gale", "death", "Officers say that Jo Vantrel drowned on the first night", 39, thing="Jo Vantrel")
    report("gale", "fuel_shortage", "Stations may run out of fuel", 2, status="expected")
    results.post("gale", "Hindi pa tapos ang bagyo", 64, language="tl")

    post = report(
        "thaw", "road_closure", "Meltwater has closed Route 9 in both directions", None, "flood", thing="Route 9"
    )
    results.link(post, "rain", "road_closure", basis="implied")
    results.link(post, "wind", "road_closure", is_forecast=True)
    results.post("thaw", "Good morning", None)
    for name, seed in (("other-2", 2), ("other-1", 1)):
        results.add("classifiers", classifier="other", classifier_id=name, model="cast", variant="full", seed=seed)
    post = report("slide", "road_closure", "Rocks have closed the coast road since noon today", 5, "flood", **TOWN)
    results.add("regions", corpus="slide", period="2024-10-08", place="Florida, US", kind="state")
    results.link(post, "landslide", "road_closure", classifier_id="other-1")
    results.link(post, "earthquake", "road_closure", classifier_id="other-2")
    review = {"answered": 50, "correct": 40, "low": 0.67, "high": 0.89}
    results.add("review_precision", corpus="thaw", claim="report", reader_changed=False, **review)
    results.add("review_precision", corpus="thaw", claim="link", reader_changed=True, **review)
    results.post("unread", "Nothing has scored this")
    results.post("older", "An earlier version scored this")
    classifiers = {"other": {"score": ["slide"]}, "reader": {"score": ["gale", "thaw", "slide", "older"]}}
    return results.tables(("unread", "older"), classifiers=classifiers, corpora={"gale": {"sample_every": 10}})


LONG_NAMES = ("W" * 120, "河" * 120)


def everything():
    """Every type and some of the user's own, in two corpora, with long and wide words throughout."""
    results = Results()
    for corpus in LONG_NAMES:
        wide, posts = corpus[0], {}
        for number, event_type in enumerate([*GROUP_OF, *(f"{'w' * 38}{n}" for n in range(8))][:-2]):
            thing, place = f"Norvex {wide * 60}", {"place": f"{wide * 60}, FL, US", "place_kind": "town"}
            text = f"Boil hospital refinery sewage {thing} {wide * 300}"
            posts[event_type] = results.report(corpus, event_type, text, number * 200, "flood", thing=thing, **place)
            many = {"tweets": 1234567, "authors": 1234567, "seen_after_gap": True, "last_seen": START}
            results.summary(corpus, event_type, **many, trend="growing", trend_low=1.5, trend_high=250, trend_hours=48)
        types = ["flood", "dam_failure", "power_outage", "water_outage", "illness"]
        for cause, effect in pairwise(types[1:]):
            results.link(posts[effect], cause, effect)
        results.chain(types, [posts[effect] for effect in types[1:]], f"{wide * 60}, FL, US")
        for day in range(5):
            start = START + timedelta(days=day)
            results.add(
                "collection_gaps", corpus=corpus, kind="hole", gap_start=start, gap_end=start + timedelta(hours=13)
            )
    return results.tables()
