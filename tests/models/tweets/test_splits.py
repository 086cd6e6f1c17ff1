import random
from collections import Counter

import numpy as np
import pytest

from knockon.models.tweets.splits import assign_splits, duplicate_groups, split_by_time, split_by_topic

TEXT = "The river has topped the levee on Mill Road and crews are going door to door in the east end tonight"


def distinct_texts(count):
    words = random.Random(0)
    return [" ".join(f"w{words.randrange(500)}" for _ in range(12)) for _ in range(count)]


@pytest.mark.parametrize(
    "copy",
    [
        f"RT @someone: {TEXT}",
        f"{TEXT.upper()}!! https://example.com/a",
        f"RT @someone: {TEXT[:55]}…",
        TEXT.replace("topped", "breached"),
        f"Breaking: {TEXT} #flood",
    ],
)
def test_a_copy_shares_its_originals_group(copy):
    original, copied, other = duplicate_groups([TEXT, copy, "The river has dropped and Mill Road is open again"])
    assert original == copied != other


def test_no_text_is_in_two_splits_however_it_is_copied():
    texts = distinct_texts(200)
    copies = [[f"RT @someone: {text}" for text in texts], [f"Breaking: {text}" for text in texts]]
    originals, *copied = assign_splits([*texts, *copies[0], *copies[1]]).reshape(3, -1).tolist()
    assert set(originals) == {"train", "validation", "test"}
    assert copied == [originals, originals]


def test_the_shares_are_80_10_10():
    counts = Counter(assign_splits(distinct_texts(3000)).tolist())
    assert counts == pytest.approx({"train": 2400, "validation": 300, "test": 300}, abs=60)


def test_a_split_depends_on_neither_order_nor_unrelated_tweets():
    texts = distinct_texts(200)
    assert assign_splits(texts[:100][::-1])[::-1].tolist() == assign_splits(texts)[:100].tolist()


def test_by_time_the_latest_are_tested_and_a_late_copy_stays_with_its_original():
    texts = distinct_texts(99)
    splits = split_by_time([*texts, f"RT @someone: {texts[0]}"], np.arange(100).astype("datetime64[h]"))
    assert splits.tolist() == ["train"] * 79 + ["validation"] * 10 + ["test"] * 10 + ["train"]


def test_by_topic_each_fold_tests_other_topics_and_trains_on_no_copy_of_them():
    texts, topics = distinct_texts(7), ["1", "3", "10", "12", "37", "41", None]
    folds = [split_by_topic([*texts, texts[0]], [*topics, "12"], fold, 2).tolist() for fold in (1, 2)]
    assert folds == [
        ["test", "test", "train", "train", "validation", "validation", "train", ""],
        ["", "train", "test", "test", "validation", "validation", "train", "test"],
    ]


def test_the_hash_is_pinned():
    assert duplicate_groups([TEXT]).tolist() == [2713080099675190741]


@pytest.mark.parametrize("texts", [[], [""], ["🌊", "@someone"]])
def test_texts_without_words(texts):
    assert len(assign_splits(texts)) == len(texts)
