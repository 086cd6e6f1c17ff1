from collections import Counter
from dataclasses import replace
from itertools import count

import polars as pl
import pytest

from knockon.adapters.lake.frames import read
from knockon.cli.main import main
from knockon.data_contracts.tables.catalog import TABLES
from knockon.models.tweets.annotation import find_words
from knockon.tasks.posts.labels.precision import precision_steps
from tests.fakes.planned import Planned
from tests.fakes.results import RUN, TWIN, rows, workspace_with
from tests.tasks.posts.labels.conftest import Study

TEXTS = [f"@jo_smith the flood cut power to 40 homes, a blackout, and closed road {number}" for number in range(6)]
TYPES = {"flood": "flood", "power": "power_outage", "blackout": "power_outage", "closed": "road_closure"}
LINKS = {("flood", "power"): 0.9, ("flood", "blackout"): 0.8, ("flood", "closed"): 0.6, ("power", "closed"): 0.4}
OUTAGE, CAUSED_OUTAGE = "reports power outage", "caused power outage"
EVENTS, STATED = list(TYPES), ["flood>power", "flood>blackout", "flood>closed"]


def _tables(tweet_ids):
    """Posts 0 to 2 have three reports and two links each. Post 3 is corrected, 4 is of elsewhere and 5 a forecast."""
    tables = {name: [] for name in ("tweets", "events", "event_types", "causal_links", "impact_posts", "cascade_posts")}
    for number, (tweet_id, text) in enumerate(zip(tweet_ids, TEXTS, strict=True)):
        post, ids = {"corpus": "storm", "tweet_id": tweet_id}, {word: f"{tweet_id}-{word}" for word in TYPES}
        scored, status = post | {"classifier_id": "reader-1a"}, "expected" if number == 5 else "reported"
        tables["tweets"] += rows("text labelled", (text, number == 3), **post)
        for word, kind in TYPES.items():
            event = {"event_id": ids[word], "event_type": kind, "status": status}
            tables["events"] += rows("event_id span_start span_end", (ids[word], *find_words(text, word)), **post)
            tables["event_types"].append(scored | event | {"thing": "40 homes" if word == "power" else None})
            tables["impact_posts"] += [post | event | {"elsewhere": number == 4}] * (word != "blackout")
        for (cause, effect), probability in (LINKS | {("closed", "flood"): 0.01}).items():
            link = scored | {"cause_event_id": ids[cause], "effect_event_id": ids[effect], "probability": probability}
            tables["causal_links"].append(link | {"is_causal": probability >= 0.5})
            if probability in (0.9, 0.6):
                claim = (TYPES[cause], TYPES[effect], "across" if number == 4 else "stated", number == 5)
                tables["cascade_posts"] += rows("cause effect basis is_forecast", claim, **link)
    return tables | {
        "classifiers": rows("classifier_id classifier variant threshold", ("reader-1a", "reader", "full", 0.5)),
        "tweet_labels": rows("tweet_id labelled_by", (tweet_ids[3], "correction"), corpus="storm"),
    }


def _drawing(folder, tables, runs=(RUN,)):
    home, numbers = workspace_with(folder / "scored", tables, runs).root, count()

    def draw(*arguments, suffix="csv"):
        path = folder / f"drawn-{next(numbers)}.{suffix}"
        common = ["review", "storm", "--to", path, "--experiment", "study", "--home", home]
        assert main(list(map(str, [*common, *arguments]))) == 0
        return (pl.read_csv(path, infer_schema=False) if suffix == "csv" else pl.read_excel(path)).to_dicts()

    return draw


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    return _drawing(tmp_path_factory.mktemp("drawn"), _tables([Study.id(n) for n in range(len(TEXTS))]), (RUN, TWIN))


@pytest.fixture(scope="module")
def claims(draw):
    return draw("--sample", 100)


def claim(claims, words, post=0, **cells):
    [row] = [row for row in claims if words in row["claim"] and row["tweet_id"] == Study.id(post)]
    return row | cells


def answer(study, *sheets):
    """The step that merges the labels."""
    study.write_tweets(TEXTS)
    names = [study.write_sheet(table, f"{number}.csv") for number, table in enumerate(sheets)]
    return study.run(study.plan(corrections=names))[-1]


def precision(study, merging, classifier_id="renamed-1a"):
    scoring = replace(merging, tables=("causal_links",), constants={"corpus": "storm", "classifier_id": classifier_id})
    [step] = study.run(precision_steps([merging, scoring]))
    return read(step.folder, "review_precision")


def test_a_draw_has_each_unchecked_claim_once_in_plain_words_beside_the_masked_post(claims):
    assert Counter(row["tweet_id"] for row in claims) == {Study.id(number): 5 for number in range(3)}
    assert claim(claims, OUTAGE)["claim"] == "The post reports power outage (“power”)."
    assert claim(claims, CAUSED_OUTAGE)["claim"] == "The post says that flood (“flood”) caused power outage (“power”)."
    assert claim(claims, OUTAGE)["text"] == TEXTS[0].replace("@jo_smith", "[user]")


def test_the_seed_decides_the_draw_and_reports_and_links_share_it(draw, claims):
    assert [row["key"] for row in draw("--sample", 6, suffix="xlsx")] == [row["key"] for row in claims[:6]]
    assert draw("--sample", 6, "--seed", 1) != claims[:6]
    assert sum("caused" in row["claim"] for row in claims[:6]) == 3
    by_type = draw("--sample", 6, "--type", "flood", "Road closure")
    assert Counter(row["claim"].rsplit("(", 1)[0].removeprefix("The post ") for row in by_type) == {
        "reports flood ": 2,
        "reports road closure ": 2,
        "says that flood (“flood”) caused road closure ": 2,
    }


def test_hopeless_pairs_have_no_row_and_links_with_no_answer_stand(study, draw):
    first, *others = draw("--pairs", 1)
    assert {(row["cause"], row["effect"]) for row in (first, *others)} == LINKS.keys()
    assert "jo_smith" not in first["text"]
    merging = answer(study, [row | {"causal": "yes"} for row in (first, *others) if row["cause"] == "power"])
    assert study.labels(merging.folder) == {0: (EVENTS, [*STATED, "power>closed"])}
    assert precision(study, merging).is_empty()


@pytest.mark.parametrize(
    ("words", "cells", "events", "links", "typed"),
    [
        (OUTAGE, {"correct": "yes"}, EVENTS, STATED, {"power": "power_outage reported"}),
        (OUTAGE, {"correct": "no"}, ["flood", "closed"], ["flood>closed"], {}),
        (OUTAGE, {"correct": "no", "right_type": "power_outage"}, ["flood", "closed"], ["flood>closed"], {}),
        (OUTAGE, {"right_type": "Water outage"}, EVENTS, STATED, dict.fromkeys(EVENTS[1:3], "water_outage reported")),
        ("reports road", {"right_status": "denied"}, EVENTS, STATED[:2], {"closed": "road_closure denied"}),
        (CAUSED_OUTAGE, {"correct": "yes"}, EVENTS, STATED, {}),
        (CAUSED_OUTAGE, {"correct": "no"}, EVENTS, ["flood>closed"], {}),
        (CAUSED_OUTAGE, {"correct": "no", "right_cause_type": "surge"}, EVENTS, STATED, {"flood": "surge reported"}),
    ],
)
def test_an_answer_changes_its_claim_and_nothing_else(study, claims, words, cells, events, links, typed):
    folder = answer(study, [claim(claims, words, **cells)]).folder
    assert study.labels(folder) == {0: (events, links)}
    labels = read(folder, "labelled_events").drop_nulls("event_type").to_dicts()
    assert {one["trigger"]: f"{one['event_type']} {one['status']}" for one in labels} == typed
    assert all(TEXTS[0][e["thing_start"] : e["thing_end"]] == "40 homes" for e in labels if e["trigger"] == "power")
    assert read(folder, "review_answers")["is_correct"].to_list() == [cells.get("correct") == "yes"]


def test_precision_keeps_the_draws_apart_counts_a_claim_once_and_shows_a_changed_reader(study, draw, claims):
    def answered(table):
        return [row | {"correct": "no" if row["tweet_id"] == Study.id(0) else "yes"} for row in table]

    # As a person might save it: sorted, in capitals, with a column of their own and without the others.
    saved = [{"Notes": "", "KEY": row["key"].upper(), "Correct ": row["correct"].upper()} for row in answered(claims)]
    outages = [row for row in answered(draw("--sample", 6, "--type", "power_outage")) if OUTAGE in row["claim"]]
    merging = answer(study, saved[::-1], answered(claims[:4]), outages)
    assert read(merging.folder, "source_rows").rows() == [(22, 18, 0, 4, 0)]
    found = precision(study, merging)
    assert found.select("claim", "event_type", "answered", "correct", "reader_changed").rows() == [
        ("link", None, 6, 4, False),
        ("report", None, 9, 6, False),
        ("report", "power_outage", 3, 2, False),
    ]
    assert found.select("precision", "low", "high").row(1) == pytest.approx((2 / 3, 0.3542, 0.8794), abs=1e-4)
    assert precision(study, merging, "reader-2b").equals(found.with_columns(reader_changed=True))


def test_an_unusable_row_is_rejected_and_a_misspelt_type_does_not_lose_its_no(study, claims):
    good = claim(claims, OUTAGE, correct="yes")
    faults = {
        'the same claim has the answer "yes"': good | {"correct": "no"},
        "choose one of yes, no": good | {"correct": "maybe"},
        "not one that": good | {"key": good["key"][:-9]},
        "has no key": good | {"key": ""},
        "answer yes or no": claim(claims, OUTAGE, 1, right_status="reported"),
        'such as water_outage. Only its "no"': claim(claims, OUTAGE, 2, correct="no", right_type="watr outage"),
    }
    merging = answer(study, [good, *faults.values(), claim(claims, "reports flood")])
    reasons = read(merging.folder, "rejected_rows")["reason"]
    assert all(cause in reason for cause, reason in zip(faults, reasons, strict=True))
    assert read(merging.folder, "source_rows").rows() == [(8, 1, 1, 0, 6)]
    assert precision(study, merging).select("answered", "correct").rows() == [(2, 1)]
    assert study.labels(merging.folder)[2] == (["flood", "closed"], ["flood>closed"])


@pytest.mark.slow
def test_answers_reach_the_impacts_and_cascades_of_the_ready_reader(study):
    texts = [f"Flooding killed {n} people and destroyed homes in the {side}" for n, side in enumerate("NESW", 2)]
    study.write_tweets(texts)

    def run(**keys):
        corpora, classifiers = {"storm": {"path": "tweets.jsonl", **keys}}, {"reader": {"score": ["storm"]}}
        planned = Planned(study.experiment(corpora=corpora, classifiers=classifiers), study.workspace).run()
        reports, links = (planned.table(TABLES[name]) for name in ("impact_posts", "cascade_posts"))
        stated = links.filter(basis="stated").select("tweet_id", "cause", "effect")
        return planned, {*reports.select("tweet_id", "event_type").rows(), *stated.rows()}

    planned, before = run()
    names = ("tweets", "events", "event_types", "classifiers", "causal_links", "impact_posts", "cascade_posts")
    claims = _drawing(study.folder, {name: planned.table(TABLES[name]).to_dicts() for name in names})("--sample", 99)
    table = [
        claim(claims, "reports death", 0, correct="no"),
        claim(claims, "caused death", 1, correct="no"),
        claim(claims, "reports death", 2, correct="no", right_type="injury"),
        claim(claims, "reports death", 3, correct="yes"),
    ]
    planned, after = run(corrections=study.write_sheet(table))
    a, b, c, _ = map(study.id, range(4))
    assert before - after == {(a, "death"), (c, "death"), *((post, "flood", "death") for post in (a, b, c))}
    assert after - before == {(c, "injury"), (c, "flood", "injury")}
    [step] = study.run(precision_steps(planned.steps))
    assert read(step.folder, "review_precision", "claim", "answered", "correct", "reader_changed").rows() == [
        ("link", 1, 0, False),
        ("report", 3, 1, False),
    ]
