import json

from knockon.adapters.readers.review_sheet import Draw, Key, text_hash
from knockon.models.tweets.annotation import Annotation, Meaning


def test_a_models_labels_and_a_correction_reach_the_tables(project, llm):
    llm.answer = lambda body: json.dumps({"events": ["rain", "closed"], "links": [["rain", "closed"]]})
    tweets = [(f"90123456789012345{number}", f"rain closed road {number}") for number in range(3)]
    project.write_csv("tweets.csv", tweets, ("id", "text"))
    project.write_csv("review.csv", [(tweets[0][0], "rain", "closed", "no")], ("tweet_id", "cause", "effect", "causal"))
    rain = (0, 4)
    as_read = Annotation(frozenset([rain]), meanings={rain: Meaning("rain")})
    drawn = Key(text_hash(tweets[0][1]), (rain,), as_read, Draw("earlier-1a", by_type=False))
    project.write_csv("sample.csv", [(str(drawn), "yes")], ("key", "correct"))
    project.serve("big", llm)
    corpus = {"path": "tweets.csv", "labeller": {"model": "big"}}
    project.settings["corpora"] = {"a": corpus | {"corrections": ["review.csv", "sample.csv"]}, "b": corpus}
    project.run()
    assert project.sql(
        "SELECT corpus, labelled_by, count(*), sum(links) FROM tweet_labels GROUP BY ALL ORDER BY ALL"
    ) == [
        ("a", "correction", 1, 0),
        ("a", "model", 2, 2),
        ("b", "model", 3, 3),
    ]
    assert project.sql("SELECT corpus, event_type, is_correct FROM review_answers") == [("a", "rain", True)]
    assert project.sql("SELECT corpus, claim, event_type, correct, reader_changed FROM review_precision") == [
        ("a", "report", None, 1, True)
    ]
    assert project.value("SELECT count(*) FROM tweets WHERE labelled") == 6
    assert project.value("SELECT count(*) FROM llm_calls") == project.value("SELECT new_calls FROM runs") == 3
    assert (project.home / project.value("SELECT file FROM labellers WHERE corpus = 'b'")).exists()
