import hashlib
import random
from datetime import datetime, timedelta

import pytest


def tweets(numbers, prefix=""):
    """Three to a second, so that ids break ties: 99 comes before 100."""
    start = datetime(2017, 8, 26)
    return [
        {"id": f"{prefix}{n}", "text": f"rain {n}", "date": str(start + timedelta(seconds=n // 3))} for n in numbers
    ]


def by_hash(numbers, every):
    return [str(n) for n in numbers if int(hashlib.md5(str(n).encode()).hexdigest()[:15], 16) % every == 0]


@pytest.mark.parametrize(("sample", "prefix"), [("chronological", ""), ("chronological", "t"), ("hash", "")])
def test_samples_do_not_depend_on_order(save, ingest, sample, prefix):
    rows = tweets([*range(300), *range(0, 300, 7)], prefix)
    expected = by_hash(range(300), 9) if sample == "hash" else [f"{prefix}{n}" for n in range(0, 300, 9)]
    for seed in (0, 1):
        random.Random(seed).shuffle(rows)
        corpus = ingest(save("a.csv", rows[:100]), save("b.jsonl", rows[100:]), every=9, sample=sample)
        assert corpus.tweets["tweet_id"].to_list() == expected
        # A hash drops every copy of an id unseen, so only those of kept tweets count as duplicates.
        duplicates = len(by_hash(range(0, 300, 7), 9)) if sample == "hash" else 43
        assert corpus.counts == (len(expected), 343 - len(expected) - duplicates, duplicates, 0)


def test_yesterdays_hash_sample_stays_put_as_overlapping_and_late_files_come(save, ingest):
    late = range(5, 400, 10)
    days = [
        [n for n in range(200) if n not in late],
        [n for n in range(150, 400) if n not in late],
        [*range(350, 600), *late],
    ]
    paths, seen, yesterday = [], set(), []
    for day, numbers in enumerate(days):
        paths.insert(0, save(f"day-{day}.jsonl", tweets(numbers)))
        today = ingest(*paths, every=5).tweets.rows()
        assert [row for row in today if int(row[0]) in seen] == yesterday
        seen.update(numbers)
        assert [row[0] for row in today] == by_hash(sorted(seen), 5)
        yesterday = today
    assert set(by_hash(late, 5)) & {row[0] for row in yesterday}


def test_copies_merge_into_the_fullest_tweet_in_any_order(save, ingest):
    tweet = {"id": 1, "date": "2017-08-26 00:00:01"}
    copies = [
        tweet | {"text": "RT @someone: the river is over its ba…", "bounding_box": "(1,2),(3,4)"},
        tweet | {"text": "the river is over its banks", "place": "Houston"},
        tweet | {"text": "the river", "lat": 29.5, "lon": -95.25, "date": "2017-08-26 00:00:00"},
    ]
    merged = (
        "1",
        "the river is over its banks",
        datetime(2017, 8, 26),
        29.5,
        -95.25,
        "gps",
        "Houston",
        True,
        False,
    )
    for order in (copies, copies[::-1]):
        assert ingest(save("a.jsonl", order)).tweets.rows() == [merged]
