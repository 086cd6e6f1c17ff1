"""Places, as the ready reader and the places step find them.

    python -m benchmarks.places DATA [--cache FOLDER]

DATA holds places/ with IDRISI's labels, and tweets/ with raw/ and pool/. Each corpus is read as one period. A cache
keeps the readings, for as long as the reader's weights stay the same.
"""

import argparse
import gzip
import json
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from knockon.adapters.gazetteer.prepared import gazetteer
from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.models.places.given import given_parts
from knockon.models.places.region import Region
from knockon.models.tweets.globe import distance_km
from knockon.tasks.posts.events import find_events
from knockon.tasks.posts.files import gather, positions_of
from knockon.tasks.posts.periods import Period
from knockon.tasks.posts.places import IMPACTS, find_places
from knockon.tasks.posts.reading import ready_reader
from tests.fakes.posts import read_corpus

MIN_TOWNS, MIN_IN_REGION = 0.75, 0.9
WITHIN_KM = 50
POOL_POSTS = 600
ONE_DAY = "2020-01-01T12:00:00Z"
# With the region that each struck.
POOL = {
    "2013-alberta-floods": ["Alberta"],
    "2013-bohol-earthquake": ["Central Visayas"],
    "hurricane-florence-2018": ["North Carolina", "South Carolina", "Virginia"],
    "2013-sardinia-floods": ["Sardinia"],
    "greece-wildfires-2018": ["Attica, Greece"],
    "jordan-floods-2018": ["Jordan"],
}
KINDS = {"City/town": "town", "County": "county", "State": "state", "Country": "country"}
KINDS |= {"CITY": "town", "CTRY": "country"}


class Run:
    def __init__(self, cache, scratch):
        self.lake, self.scratch = Lake(cache or scratch / "lake"), scratch
        self.seconds = self.posts = 0

    def placed(self, name, path, **settings):
        """The corpus's posts, and the folder of its places."""
        days = tuple(day.folder for day in read_corpus(self.lake, path, name, **settings).days.values())
        events, places = (Path(tempfile.mkdtemp(dir=self.scratch)) for _ in range(2))
        find_events(name, ready_reader(self.lake), Period(days), events)
        tweets, start = gather(days, "tweets"), time.process_time()
        find_places(Period(days), [events], (), places, places)
        self.seconds, self.posts = self.seconds + time.process_time() - start, self.posts + len(tweets)
        reports = read(events, "meanings").filter(pl.col("event_type").is_in(IMPACTS), status="reported")
        reporting = read(events, "events").join(reports, on="event_id", how="semi")["tweet_id"]
        return tweets.with_columns(reports=pl.col("tweet_id").is_in(reporting.implode())), places

    def placed_texts(self, name, texts):
        file = self.scratch / f"{name}.jsonl"
        posts = pl.DataFrame({"text": texts}).with_row_index("id").with_columns(created_at=pl.lit(ONE_DAY))
        posts.write_ndjson(file)
        return self.placed(name, file)

    def mentions(self, name, texts):
        """By the text's number."""
        found = defaultdict(list)
        for row in read(self.placed_texts(name, texts)[1], "place_mentions").iter_rows(named=True):
            found[int(row["tweet_id"])].append(row)
        return found


def overlapping(mentions, name):
    """By their words, since some of the labels' offsets are wrong."""
    name = name.lower()
    return [m for m in mentions if m["place"] and (name in m["mention"].lower() or m["mention"].lower() in name)]


def is_right(mention, label):
    if KINDS[label["type"]] == "town":
        theirs = np.array([[float(label["osm_json"]["lat"]), float(label["osm_json"]["lon"])]])
        ours = np.array([[mention["latitude"], mention["longitude"]]], float)
        return distance_km(ours, theirs)[0] <= WITHIN_KM
    return mention["place"].partition(",")[0] == label["osm_json"]["display_name"].partition(",")[0]


def harvey_labels(run, data):
    """A missed mention counts against, and so does a wrong label."""
    lines = (data / "places" / "idrisi-harvey-geolocated.jsonl").read_bytes().splitlines()
    tweets, right = [json.loads(line) for line in lines], defaultdict(list)
    found = run.mentions("labelled", [tweet["text"] for tweet in tweets])
    for number, tweet in enumerate(tweets):
        for label in tweet["location_mentions"]:
            # A country's label has its name in its own language.
            if label["type"] in KINDS and label["type"] != "Country":
                mentions = overlapping(found[number], label["text"])
                right[KINDS[label["type"]]].append(any(is_right(mention, label) for mention in mentions))
    print(f"Harvey, the labelled place (towns within {WITHIN_KM} km): {shares(right)}")
    return np.mean(right["town"])


def other_labels(run, data):
    """These have no coordinates, so they say only whether a name was resolved at all."""
    disasters = defaultdict(list)
    for line in gzip.decompress((data / "places" / "idrisi-test-disasters.jsonl.gz").read_bytes()).splitlines():
        post = json.loads(line)
        disasters[post["disaster"]].append(post)
    for name, posts in sorted(disasters.items()):
        posts, resolved = posts[:POOL_POSTS], defaultdict(list)
        found = run.mentions(name, [post["text"] for post in posts])
        for number, post in enumerate(posts):
            for label in post["places"]:
                if label["type"] in KINDS:
                    resolved[KINDS[label["type"]]].append(bool(overlapping(found[number], label["name"])))
        print(f"{name}, resolved: {shares(resolved)}")


def shares(outcomes):
    return ", ".join(
        f"{kind} {sum(all_)} of {len(all_)} ({np.mean(all_):.0%})" for kind, all_ in sorted(outcomes.items())
    )


def in_region(name, tweets, folder, true_names):
    """By the town nearest to each place's point."""
    places = read(folder, "tweet_places")
    placed, truth = places.drop_nulls("place"), Region(gazetteer(), given_parts(gazetteer(), tuple(true_names)))
    inside = np.array([truth.touches(town) for town in gazetteer().nearest_towns(positions_of(placed))])
    share, reports = inside.mean(), inside[placed["tweet_id"].is_in(tweets.filter("reports")["tweet_id"].implode())]
    print(f"{name}: {len(placed)} of {len(tweets)} posts placed, {share:.1%} of them in {' or '.join(true_names)}")
    print(
        f"  {places['elsewhere'].sum()} elsewhere, {places['site'].count()} with a site",
        dict(Counter(placed["place_kind"])),
    )
    print(f"  of {len(reports)} that report an impact, {reports.mean():.1%}")
    print(f"  inferred: {'; '.join(read(folder, 'regions')['place'])}")
    return share


def regions(run, data):
    """Returns the least share of the raw collections."""
    raw = data / "tweets" / "raw"
    harvey = run.placed("harvey", sorted(raw.glob("harvey-*")), sample_every=13)
    colorado = run.placed("colorado", raw / "colorado-floods-crisislex.csv")
    least = min(in_region("Harvey", *harvey, ["Texas", "Louisiana"]), in_region("Colorado", *colorado, ["Colorado"]))
    pool = pl.concat(pl.read_csv(file, infer_schema=False) for file in (data / "tweets" / "pool").glob("*.csv.gz"))
    for name, true_names in POOL.items():
        texts = pool.filter(disaster=name)["text"].sample(fraction=1, shuffle=True, seed=0).head(POOL_POSTS)
        in_region(name, *run.placed_texts(name, texts), true_names)
    return least


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    options = parser.parse_args()

    start = time.process_time()
    gazetteer()
    print(f"The gazetteer: {time.process_time() - start:.2f} s of CPU")
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(options.cache, Path(scratch))
        towns = harvey_labels(run, options.data)
        other_labels(run, options.data)
        inside = regions(run, options.data)
    print(f"The places step: {1000 * run.seconds / run.posts:.2f} ms of CPU a post")
    if towns < MIN_TOWNS or inside < MIN_IN_REGION:
        sys.exit(f"Below {MIN_TOWNS:.0%} of towns, or {MIN_IN_REGION:.0%} of placed posts in the region.")


if __name__ == "__main__":
    main()
