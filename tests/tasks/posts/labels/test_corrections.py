import csv
import zipfile
from itertools import permutations

import polars as pl
import pytest
import xlsxwriter

from knockon.adapters.lake.frames import read
from knockon.adapters.readers.review_sheet import Key, text_hash
from knockon.cli.main import main
from knockon.data_contracts.errors import InputError
from knockon.models.tweets.annotation import find_words
from tests.fakes.results import RUN, TWIN, rows, workspace_with

TEXT = "🌧 heavy rain flooded the road, now closed"
LLM = {"model": "llm"}


def sheet(text=TEXT, events=("rain", "flooded", "closed"), **answers):
    """A tweet's rows as exported, with the answers given as cause_effect="yes"."""
    return [
        {
            "tweet_id": "9.01235E+17",
            "cause": cause,
            "effect": effect,
            "causal": answers.get(f"{cause}_{effect}", answers.get("rest", "")),
            "key": str(Key(text_hash(text), (find_words(text, cause), find_words(text, effect)))),
        }
        for cause, effect in permutations(events, 2)
    ]


def correct(study, table, tweets=(TEXT,), **keys):
    study.write_tweets(tweets)
    return study.label(corrections=study.write_sheet(table), **keys)


def reasons(folder):
    return read(folder, "rejected_rows")["reason"].to_list()


def test_a_whole_answer_labels_one_copy_of_a_tweet_and_blank_rows_label_nothing(study):
    answered = sheet(rain_flooded="Yes ", flooded_closed="TRUE", rain_closed="n", closed_rain="0")
    folder = correct(study, [*answered, *sheet("rain, closed", ["rain", "closed"])], [TEXT, TEXT, "rain, closed"])
    assert study.labels(folder) == {0: (["rain", "flooded", "closed"], ["rain>flooded", "flooded>closed"])}
    assert read(folder, "tweet_labels").rows() == [(study.id(0), "correction", False, None, None, 3, 2)]
    assert read(folder, "source_rows").rows() == [(8, 4, 4, 0, 0)]


@pytest.mark.parametrize("kept", [slice(None), slice(1, 4)], ids=["blank", "deleted"])
def test_half_an_answer_about_an_unlabelled_tweet_is_not_guessed_at(study, kept):
    folder = correct(study, sheet(flooded_closed="yes")[kept])
    assert study.labels(folder) == {}
    [reason] = reasons(folder)
    assert '4 of its pairs have no answer, such as "rain" → "flooded"' in reason


@pytest.mark.parametrize(
    ("answers", "links", "model_labelled"),
    [
        ({"flooded_closed": "no", "rain_closed": "yes"}, ["rain>flooded", "rain>closed"], True),
        ({"flooded_rain": "yes"}, ["flooded>rain", "flooded>closed"], True),
        ({"rest": "no"}, [], False),
    ],
)
def test_answers_override_the_model_and_blanks_keep_its_word(study, answers, links, model_labelled):
    folder = correct(study, sheet(**answers), labeller=LLM)
    assert study.labels(folder) == {0: (["rain", "flooded", "closed"], links)}
    assert read(folder, "tweet_labels").row(0)[1:4] == ("correction", model_labelled, "org/tiny")


def test_answers_override_the_file_in_every_labelled_copy_and_keep_its_arguments(study):
    events = [{"id": 1, "trigger": "heavy rain"}, {"id": 2, "trigger": "closed", "arguments": {"what": "road"}}]
    tweet = {"text": TEXT, "events": events, "causal_relation": {"pairs": [{"CAUSE": 1, "EFFECT": 2}]}}
    folder = correct(study, sheet(rain_flooded="yes"), [tweet, TEXT, tweet])
    corrected = (["rain", "flooded", "closed"], ["rain>flooded", "rain>closed"])
    assert study.labels(folder) == {0: corrected, 2: corrected}
    assert read(folder, "labelled_events")["arguments"].to_list() == [None, None, '{"what": "road"}'] * 2


def test_events_can_be_struck_out_retyped_and_added(study):
    table = sheet(events=("rain", "road", "closed"), road_rain="cause is not an event", rain_closed="yes")
    table = [{name: "heavy rain" if cell == "rain" else cell for name, cell in row.items()} for row in table]
    table.append(table[1] | {"cause": "flooded"})
    folder = correct(study, table)
    assert study.labels(folder) == {0: (["heavy rain", "flooded", "closed"], ["heavy rain>closed", "flooded>closed"])}


def test_a_key_tells_two_mentions_of_a_word_apart(study):
    text = "fire, then fire"
    row = {"cause": "fire", "effect": "fire", "causal": "yes", "key": str(Key(text_hash(text), ((11, 15), (0, 4))))}
    assert read(correct(study, [row], [text]), "labelled_links").rows() == [(study.id(0), "evt_002", "evt_001")]


def test_an_earlier_unanswered_export_with_other_events_does_no_harm(study):
    study.write_tweets([TEXT])
    files = [
        study.write_sheet(sheet(events=("road", "now")), "first.csv"),
        study.write_sheet(sheet(events=("rain", "closed"), rain_closed="yes"), "second.csv"),
    ]
    assert study.labels(study.label(corrections=files)) == {0: (["rain", "closed"], ["rain>closed"])}


def test_each_unusable_row_is_rejected_with_its_cause(study):
    good = {"tweet_id": f"'{study.id(0)}", "cause": "rain", "effect": "closed", "causal": "yes", "key": ""}
    faults = {
        "choose one of": {"causal": "N/A"},
        'has the answer "yes" at review.csv, line 2': {"causal": "no"},
        '"snow" is not in the tweet': {"cause": "snow"},
        "the same words": {"effect": "heavy rain"},
        "no tweet with the id": {"tweet_id": "9.01235E+17"},
        "not one that": {"key": "12"},
        "no longer has": {"key": str(Key(text_hash("gone"), ((0, 1), (2, 3))))},
    }
    folder = correct(study, [good, good, *(good | fault for fault in faults.values())])
    assert all(cause in reason for cause, reason in zip(faults, reasons(folder), strict=True))
    assert read(folder, "source_rows").rows() == [(9, 1, 0, 1, 7)]
    assert study.labels(folder) == {0: (["rain", "closed"], ["rain>closed"])}

    overlapping = correct(study, [good, good | {"cause": "heavy rain"}])
    assert ["overlap" in reason for reason in reasons(overlapping)] == [True, True]


def test_a_file_that_is_no_review_is_refused(study):
    with pytest.raises(InputError, match="no column for causal"):
        correct(study, [{"tweet_id": "1", "cause": "a", "effect": "b"}])


SCORED = ["=rain() closed", "<r>rain & closed</r>", "=rain() closed", "rain sure closed", "rain done closed"]


@pytest.fixture
def review(study, capsys):
    """Runs `knockon review` where the tweets of SCORED are ever further from the threshold, but for the last."""
    tables = {
        "classifiers": rows("classifier_id classifier variant seed threshold", ("c-1", "cast", "full", 0, 0.3)),
        "tweet_labels": rows("tweet_id labelled_by", (study.id(4), "correction"), corpus="storm"),
        **{name: [] for name in ("tweets", "events", "event_types", "causal_links")},
    }
    for number, (text, probability) in enumerate(zip(SCORED, (0.31, 0.28, 0.33, 0.5, 0.3), strict=True)):
        tweet = {"corpus": "storm", "tweet_id": study.id(number)}
        tables["tweets"].append(tweet | {"text": text, "labelled": number == 4})
        a, b = (f"{number}-{word}" for word in ("rain", "closed"))
        spans = (a, *find_words(text, "rain")), (b, *find_words(text, "closed"))
        tables["events"] += rows("event_id span_start span_end", *spans, **tweet)
        tweet |= {"classifier_id": "c-1"}
        tables["event_types"] += rows(
            "event_id event_type status", (a, "rain", "expected"), (b, "damage", None), **tweet
        )
        scores = (a, b, probability, probability >= 0.3), (b, a, 0.99, True)
        tables["causal_links"] += rows("cause_event_id effect_event_id probability is_causal", *scores, **tweet)
    home = workspace_with(study.folder / "scored", tables, (RUN, TWIN)).root

    def run(*arguments):
        return main(["review", *map(str, arguments), "--home", str(home)]), capsys.readouterr().err

    return run


def test_a_workbook_has_the_least_certain_tweets_as_text_and_comes_back(study, review):
    path = study.folder / "review.xlsx"
    assert review("storm", "--to", path, "--pairs", 3, "--experiment", "study") == (0, "")
    table = pl.read_excel(path)
    assert table["tweet_id"].to_list() == [study.id(0)] * 2 + [study.id(1)] * 2
    assert [text.strip() for text in table["text"][::2]] == SCORED[:2]
    with zipfile.ZipFile(path) as archive:
        xml = archive.read("xl/worksheets/sheet1.xml").decode()
    assert '"yes,no,' in xml and "<f>" not in xml

    # Saved again with a title above it, sorted, with ids as numbers and answers as truth values.
    with xlsxwriter.Workbook(path) as workbook:
        saved = workbook.add_worksheet()
        saved.write(0, 0, "Second look")
        saved.write_row(2, 0, ["Key", "Tweet ID", "Cause", "Effect", "Causal"])
        for line, row in enumerate(table.sort("cause").to_dicts(), 3):
            saved.write_row(line, 0, [row["key"], float(row["tweet_id"]), row["cause"], row["effect"], line > 4])
    study.write_tweets(SCORED)
    assert study.labels(study.label(corrections=path.name)) == dict.fromkeys(
        (0, 1), (["rain", "closed"], ["rain>closed"])
    )


def test_a_csv_holds_no_formula_and_comes_back(study, review):
    path = study.folder / "review.csv"
    assert review("storm", "--to", path, "--experiment", "study") == (0, "")
    with path.open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [row["text"] for row in table[::2]] == [f"'{SCORED[0]}", SCORED[1], SCORED[3]]
    folder = correct(study, [row | {"causal": "no"} for row in table], SCORED)
    assert study.labels(folder) == dict.fromkeys((0, 1, 3), (["rain", "closed"], []))


def test_a_right_type_alone_is_an_answer_and_leaves_the_rest_as_it_was_read(study, review):
    path = study.folder / "review.csv"
    review("storm", "--to", path, "--experiment", "study")
    first, reverse, *others = pl.read_csv(path, infer_schema=False).to_dicts()
    assert (first["cause_type"], first["effect_type"]) == ("rain", "damage")
    table = [first | {"right_cause_type": "Storm"}, reverse | {"right_effect_type": "flood"}, *others]
    folder = correct(study, table, SCORED)
    assert study.labels(folder) == {0: (["rain", "closed"], ["rain>closed", "closed>rain"])}
    assert read(folder, "labelled_events", "event_type", "status").rows() == [("storm", "expected"), (None, None)]
    assert read(folder, "tweet_labels")["model_labelled"].to_list() == [True]
    assert reasons(folder) == ['an earlier row has "rain" as storm: keep one of the two']
    assert read(folder, "review_answers").is_empty()


def test_the_command_names_what_is_wrong_and_overwrites_nothing(study, review):
    new, old = study.folder / "new.xlsx", study.folder / "old.xlsx"
    old.write_text("answers")
    for arguments, message in (
        (("strom", "--to", new), "Did you mean 'storm'?"),
        (("storm", "--to", new), "Choose with --experiment"),
        (("storm", "--to", new, "--pairs", 0), "--pairs must be"),
        (("storm", "--to", new, "--sample", 0), "--sample must be"),
        (("storm", "--to", new, "--sample", 5, "--pairs", 5), "not both"),
        (("storm", "--to", new, "--type", "flood"), "Add --sample"),
        (("storm", "--to", new, "--experiment", "twin", "--sample", 5, "--type", "flod"), "Did you mean 'flood'?"),
        (("storm", "--to", new, "--experiment", "twin", "--sample", 5, "--type", "flood"), "no unchecked claims of"),
        (("storm", "--to", study.folder / "new.pdf"), ".xlsx or .csv"),
        (("storm", "--to", old), "may hold someone's answers"),
        (("storm", "--to", old / "new.csv", "--experiment", "twin"), "cannot be written"),
    ):
        status, error = review(*arguments)
        assert status == 2 and message in error
    assert old.read_text() == "answers" and not new.exists()


def test_a_corrected_corpus_keeps_its_topics(study):
    study.write_tweets([TEXT])
    topics = pl.DataFrame({"tweet_id": [study.id(0)], "topic": ["7"]})
    topics.write_parquet(study.ingest("tweets.jsonl").labelled.folder / "topics.parquet")
    assert read(study.label(corrections=study.write_sheet(sheet(rest="no"))), "topics").equals(topics)
