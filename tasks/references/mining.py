"""From documents to the rows of a reference."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...adapters.hub.models import download
from ...adapters.lake.frames import read
from ...adapters.lake.memo import Memo, text_keys
from ...adapters.lake.user_files import UserFile
from ...adapters.llm.calls import CallStore
from ...adapters.llm.connect import Access
from ...adapters.progress import report_progress, report_warning
from ...adapters.readers.documents.sentences import MAX_SENTENCE_CHARACTERS, read_sentences
from ...adapters.readers.reading import Rejection, Tally
from ...adapters.readers.reference import STATEMENT_ROWS
from ...models.mining.asking import mining_request, read_statements
from ...models.mining.statements import ENCODER, ENCODER_REVISION, LEAST_PROBABILITY, Statement, confidence, plain
from ...models.tweets.structured import Unusable
from ..asking import Answer, consulting
from ..inputs.pairs import store_reference
from ..loaded import loaded

if TYPE_CHECKING:
    from ...models.mining.miner import Miner

SENTENCES, STATEMENTS, REQUESTS = "sentences", "statements", "statement_requests"
_STATEMENT = pl.Struct(
    dict.fromkeys(("cause", "effect", "sign", "status", "cue"), pl.String) | {"probability": pl.Float64}
)
# A row for each distinct sentence.
_MINED = pl.Schema({"statements": pl.List(_STATEMENT), "faults": pl.List(pl.String), "call_id": pl.String})
_SENTENCES_AT_ONCE = 2048


def sentence_rows(path: Path) -> pl.DataFrame:
    """`plain` is what is read, and is null for a sentence that is too long."""
    found = read_sentences(path)
    rows = [(text, place, plain(text)) for text, place in found.kept] + [(*one, None) for one in found.too_long]
    frame = pl.DataFrame(rows, dict.fromkeys(("sentence", "place", "plain"), pl.String), orient="row")
    return frame.with_columns(text_keys(frame["plain"].fill_null("")))


def split_document(file: UserFile, folder: Path) -> None:
    """Finds a document's running sentences."""
    rows = sentence_rows(file.path)
    if not file.is_unchanged():
        raise file.rewritten()
    rows.write_parquet(folder / f"{SENTENCES}.parquet")


def mine_document(document: Path, folder: Path) -> None:
    """Reads a document's sentences with the built-in miner."""
    sentences, rows = _distinct([document]), []
    for chunk in sentences.iter_slices(_SENTENCES_AT_ONCE):
        rows += [([*map(asdict, found)], [], None) for found in loaded(_miner).mine(chunk["plain"].to_list())]
        report_progress(len(rows), len(sentences))
    mined = pl.DataFrame(rows, _MINED, orient="row").with_columns(sentences["key"])
    mined.write_parquet(folder / f"{STATEMENTS}.parquet")


def _miner() -> "Miner":
    from ...models.hardware import best_device
    from ...models.mining.miner import Miner

    return Miner.ready(download(ENCODER, ENCODER_REVISION), best_device())


def ask_for_statements(model: Access, store: CallStore, memo: Memo, documents: Sequence[Path], folder: Path) -> None:
    """Has an LLM read the sentences that it has not read before. One task asks, so that a model is started once."""
    sentences = _distinct(documents)
    missing = memo.missing(sentences)

    async def ask() -> list[Answer[tuple[list[Statement], list[str]] | Unusable]]:
        async with consulting({model.identity.name: model}, store) as panel:
            texts = missing["plain"].to_list()
            answers = await panel.ask_once_each(texts, mining_request, lambda text, reply: read_statements(reply, text))
            unusable = [(answer, str(answer.result)) for answer in answers if isinstance(answer.result, Unusable)]
            panel.require_usable(unusable, len(answers) - len(unusable))
        return answers

    if len(missing):
        rows = []
        for answer in asyncio.run(ask()):
            statements, faults = answer.result if isinstance(answer.result, tuple) else ([], [str(answer.result)])
            rows.append(([*map(asdict, statements)], faults, answer.call_id))
        memo.add(pl.DataFrame(rows, _MINED, orient="row").with_columns(missing["key"]))
    mined = memo.read(sentences.select("key"), _MINED)
    mined.write_parquet(folder / f"{STATEMENTS}.parquet")
    mined.select("call_id").write_parquet(folder / f"{REQUESTS}.parquet")


def _distinct(documents: Sequence[Path]) -> pl.DataFrame:
    sentences = pl.concat(read(document, SENTENCES, "key", "plain") for document in documents)
    return sentences.drop_nulls().unique("key", maintain_order=True)


def gather_reference(documents: Mapping[str, Path], mined: Sequence[Path], folder: Path) -> None:
    """Counts a sentence with no statement, and a statement that is no support, as sampled out."""
    found = pl.concat(read(one, STATEMENTS) for one in mined).unique("key", keep="first")
    tally, empty = Tally(), []
    for name, document in documents.items():
        sentences = read(document, SENTENCES).join(found, on="key", how="left", maintain_order="left")
        empty += [name] * sentences.is_empty()
        for row in sentences.iter_rows(named=True):
            sentence, place = row["sentence"], row["place"]
            faults = (
                row["faults"] if row["plain"] else [f"the sentence has over {MAX_SENTENCE_CHARACTERS:,} characters"]
            )
            tally.rejections += [Rejection(name, None, f"{place}: {fault}", sentence) for fault in faults]
            tally.sampled_out += not (faults or row["statements"])
            for one in (Statement(**values) for values in row["statements"] or ()):
                if one.status != "stated" or (one.probability is not None and one.probability < LEAST_PROBABILITY):
                    tally.sampled_out += 1
                    continue
                edge = (one.cause.lower(), one.effect.lower(), "positive", None if one.sign == "unsigned" else one.sign)
                tally.rows.append(
                    (*edge, sentence, f"{name}, {place}", confidence(sentence, one), name, one.probability)
                )
    if empty:
        report_warning(f"No running text was found in {', '.join(empty[:10])}{' and others' * (len(empty) > 10)}.")
    store_reference(tally.reading(STATEMENT_ROWS), folder)
