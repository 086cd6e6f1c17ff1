import random

import polars as pl
import pytest

from knockon.adapters.lake.lake import Lake
from knockon.adapters.readers import archives
from knockon.adapters.readers.spacing import written_out
from knockon.adapters.readers.storyline import is_storyline
from knockon.data_contracts.errors import InputError
from tests.fakes.posts import read_corpus
from tests.fakes.storyline import DOCUMENT, FILES, GOLD, document, packed


@pytest.fixture
def ingest(tmp_path_factory):
    def ingest(*paths, every=1):
        posts = read_corpus(Lake(tmp_path_factory.mktemp("lake")), paths, sample_every=every)
        return {path.stem: pl.read_parquet(path) for path in posts.labelled.folder.glob("*.parquet")}

    return ingest


def saved(folder, content, name="esl.tar.gz"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_the_published_corpus_has_its_published_counts(shared_data, ingest):
    corpus = ingest(shared_data / "causality" / "eventstoryline-v0.9.tar.gz")
    events, links = corpus["labelled_events"], corpus["labelled_links"]
    pairs = {(sentence, frozenset(ends)) for sentence, *ends in links.rows()}
    assert corpus["tweets"]["tweet_id"].str.extract(r"^(\d+_\d+)_").n_unique() == 258
    assert corpus["topics"]["topic"].n_unique() == 22
    assert len(events) == 5334
    assert sum(n * (n - 1) // 2 for n in events.group_by("tweet_id").len()["len"]) == 10_347
    assert (len(pairs), len(links) - len(pairs)) == (1770, 7)
    assert corpus["rejected_rows"].is_empty()


def test_sentences_events_and_links(tmp_path, ingest):
    corpus = ingest(saved(tmp_path, packed(FILES)))
    text = "A 6.1 quake cut the café off, and fires spread."
    assert corpus["tweets"].select("tweet_id", "text").rows() == [("7_1_1", text), ("7_1_2", "Shops closed.")]
    events = corpus["labelled_events"].filter(tweet_id="7_1_1")
    assert events["trigger"].to_list() == ["quake", "cut the café off", "fires", "spread"]
    assert [text[start:end] for start, end in events["span_start", "span_end"].rows()] == events["trigger"].to_list()
    assert corpus["labelled_links"].drop("tweet_id").rows() == [("14", "15"), ("15", "14"), ("7", "14"), ("7", "8_11")]
    assert corpus["topics"].rows() == [("7_1_1", "7"), ("7_1_2", "7")]
    assert corpus["source_rows"].row(0) == (3, 2, 1, 0, 0)


def test_the_files_have_the_schemas_that_tweets_have(tmp_path, ingest):
    tweets = ingest(saved(tmp_path, b"id,text,date\n1,Rain,2017-08-26\n", "tweets.csv"))
    corpus = ingest(saved(tmp_path, packed(FILES)))
    assert set(corpus) == {*tweets, "topics", "origins", "source_rows", "rejected_rows"}
    assert set(corpus["origins"]["source_file"]) == {"7_1ecbplus.xml.xml"}
    assert {name: corpus[name].schema for name in tweets} == {name: rows.schema for name, rows in tweets.items()}


def test_a_folder_and_a_whole_repository_read_as_the_archive_does(tmp_path, ingest):
    later = {DOCUMENT.replace("v0.9", "v1.0"): b"<Document/>"}
    repository = {f"EventStoryLine-main/{name}": content for name, content in (FILES | later).items()}
    unpacked = [saved(tmp_path, content.replace(b"\n", b"\r\n"), name) for name, content in repository.items()]
    expected = ingest(saved(tmp_path, packed(FILES)))
    for paths in (unpacked, [saved(tmp_path, packed(repository), "whole.tgz")]):
        assert is_storyline(paths)
        assert all(rows.equals(expected[name]) for name, rows in ingest(*paths).items())
    assert not is_storyline([tmp_path / "tweets.jsonl.gz"])


def test_what_is_unusable_is_recorded(tmp_path, ingest):
    damaged = {
        GOLD: FILES[GOLD] + b"7\t99\tPRECONDITION\n7\t15\tSOMEHOW\n",
        DOCUMENT.replace("7_1", "7_2"): b"<Document><token",
        DOCUMENT.replace("7_1", "7_3"): document(["Rain", "fell"], ["1_2"]),
        DOCUMENT.replace("7_1", "7_4"): document(["rain " * 101], map(str, range(1, 102))),
        GOLD.replace("7_1", "7_5"): b"1\t2\tnull\n",
    }
    corpus = ingest(saved(tmp_path, packed(FILES | damaged)))
    places = [(file.partition("ecb")[0], line) for file, line in corpus["rejected_rows"]["file", "line"].rows()]
    assert places == [("7_1", 5), ("7_1", 6), ("7_2", None), ("7_3", None), ("7_4", None), ("7_5", None)]
    assert len(corpus["labelled_links"]) == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (packed(FILES)[:-30], "cannot be read"),
        (b"<html>Not found</html>", "cannot be read"),
        (packed({DOCUMENT: FILES[DOCUMENT]}), "not both here"),
        (packed({"tweets.csv": b"id,text\n"}), "unpack it"),
        (packed(FILES | {f"copy/{GOLD}": b""}), "another, different file"),
        (packed(FILES | {"padding": bytes(200_000)}), "more than 0.1 MB"),
    ],
    ids=range(6),
)
def test_an_unusable_archive_is_refused(tmp_path, ingest, monkeypatch, content, message):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(InputError, match=message):
        ingest(saved(tmp_path, content))


def test_it_is_neither_sampled_nor_mixed_with_tweets(tmp_path, ingest):
    archive = saved(tmp_path, packed(FILES))
    with pytest.raises(InputError, match="read whole"):
        ingest(archive, every=2)
    with pytest.raises(InputError, match=r"tweets\.csv: .* cannot share"):
        ingest(archive, saved(tmp_path, b"id,text,date\n1,Rain,2017-08-26\n", "tweets.csv"))


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("A 40 - year - old ( unhurt ) paid $ 1 , 200 at 3 : 15 .", "A 40-year-old (unhurt) paid $1,200 at 3:15."),
        ("By May 3 , 2013 the U . S . had left", "By May 3, 2013 the U.S. had left"),
        ('He said " go " and we didn \' t', 'He said "go" and we didn\'t'),
        ("Rain - - then hail", "Rain -- then hail"),
    ],
)
def test_tokens_are_spaced_as_people_write(tokens, text):
    assert written_out(tokens.split())[0] == text


def test_each_span_holds_its_token():
    chance = random.Random(0)
    for _ in range(500):
        tokens = chance.choices([*"\"'-/.,:()$sU1é🌊", "000", "rain"], k=chance.randrange(12))
        text, spans = written_out(tokens)
        assert [text[start:end] for start, end in spans] == tokens
        assert text.replace(" ", "") == "".join(tokens)
