"""Writes out a random sample of claims, or the pairs that a classifier is least sure of, for a person to check."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from ...data_contracts.errors import InputError
from ...data_contracts.event_types import TYPES
from ...data_contracts.experiment.experiment import suggestion
from ...models.classifiers.corpus import Span
from ...models.masking import masked
from ...models.tweets.annotation import Annotation, Meaning
from ..lake.atomic import replacing
from ..lake.workspace import Workspace
from ..progress import report_warning
from ..readers.review_sheet import CLAIM_COLUMNS, PAIR_COLUMNS, Draw, Key, text_hash
from ..readers.scan.columns import name_key
from ..warehouse.query import reading
from ..warehouse.statements import sql_files
from .review_workbook import Row, write_workbook
from .text_rows import write_csv

# With the last tweet's pairs, still within a sheet's 1,048,576 rows.
MAX_ROWS = 100_000
# A pair with less than this share of the threshold's probability is not worth a person's time.
_HOPELESS_BELOW = 1 / 3


@dataclass(frozen=True)
class Sample:
    rows: int
    # With none, over all types.
    types: Sequence[str] = ()
    seed: int = 0


@dataclass(frozen=True)
class LeastSure:
    rows: int


@dataclass(frozen=True)
class Exported:
    rows: int
    tweets: int


@dataclass(frozen=True)
class _Scored:
    database: duckdb.DuckDBPyConnection
    # experiment, corpus and classifier_id
    names: dict[str, str]

    def rows(self, query: str, **parameters: object) -> list[tuple[Any, ...]]:
        return self.database.execute(sql_files("review")[query], self.names | parameters).fetchall()


@dataclass(frozen=True)
class _Post:
    text: str
    # By event_id.
    spans: dict[str, Span]
    as_read: Annotation

    def key(self, event_ids: Iterable[str], draw: Draw | None = None) -> str:
        return str(Key(text_hash(self.text), tuple(self.spans[i] for i in event_ids), self.as_read, draw))

    def words(self, event_id: str) -> str:
        return self.text[slice(*self.spans[event_id])]

    def type(self, event_id: str) -> str:
        return self.as_read.meanings[self.spans[event_id]].type


def export_review(
    workspace: Workspace,
    corpus: str,
    path: Path,
    wanted: Sample | LeastSure,
    classifier: str | None,
    experiment: str | None,
) -> Exported:
    write = {".xlsx": write_workbook, ".csv": write_csv}.get(path.suffix.lower())
    if write is None:
        raise InputError(f"{path}: give --to a name that ends in .xlsx or .csv.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's answers. Give --to another name, or delete it.")
    if not 1 <= wanted.rows <= MAX_ROWS:
        raise InputError(f"--{'sample' if isinstance(wanted, Sample) else 'pairs'} must be from 1 to {MAX_ROWS:,}.")
    with reading(workspace) as database:
        scored = _choose(database, {"corpus": corpus, "experiment": experiment, "classifier": classifier})
        if isinstance(wanted, Sample):
            columns, rows = CLAIM_COLUMNS, _claim_rows(scored, wanted)
        else:
            columns, rows = PAIR_COLUMNS, _pair_rows(scored, wanted)
    try:
        with replacing(path) as partial:
            write(partial, columns, rows)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Give --to another place.") from error
    return Exported(len(rows), len({row[0] for row in rows}))


def _choose(database: duckdb.DuckDBPyConnection, wanted: dict[str, str | None]) -> _Scored:
    """The one trained model that the names given leave. Of a classifier's variants, it is the full one."""
    scored = database.sql(sql_files("review")["scored"]).pl()
    if scored.is_empty():
        raise InputError("No corpus has events. Put one under a classifier's `score`, and run the experiment.")
    for column, name in wanted.items():
        names = sorted(set(scored[column]))
        if name is None and len(names) > 1:
            raise InputError(f"Corpus {wanted['corpus']} has links from {', '.join(names)}. Choose with --{column}.")
        if name is not None and name not in names:
            raise InputError(f"No {column} named {name!r} has events to review. {suggestion(name, names)}")
        scored = scored.filter(**{column: name or names[0]})
    return _Scored(database, scored.select("experiment", "corpus", "classifier_id").row(0, named=True))


def _claim_rows(scored: _Scored, sample: Sample) -> list[Row]:
    types = _known_types(scored, sample.types)
    if sample.rows < 2 * len(types):
        raise InputError(f"--sample is shared among the types' reports and links. Give at least {2 * len(types)}.")
    found = scored.rows("claims", types=types, seed=sample.seed, claims=sample.rows)
    lacking = [name for name in types if all(row[2] != name for row in found)]
    if lacking or not found:
        none = f"Corpus {scored.names['corpus']} has no unchecked claims{' of ' * bool(lacking)}{', '.join(lacking)}."
        if not found:
            raise InputError(f"{none} impact_summary shows what it has.")
        report_warning(none)
    posts, draw = _posts(scored, found), Draw(scored.names["classifier_id"], bool(types))
    return [
        (i, masked(posts[i].text), _in_words(posts[i], events), "", "", "", "", posts[i].key(events, draw))
        for i, events, _ in found
    ]


def _known_types(scored: _Scored, asked: Sequence[str]) -> list[str]:
    """The guide's, and the user's own."""
    found = scored.database.sql("SELECT DISTINCT event_type FROM impact_posts").fetchall()
    known = {name_key(name): name for name in (*TYPES, *(name for (name,) in found))}
    names = [name.strip() for names in asked for name in names.split(",") if name.strip()]
    if unknown := next((name for name in names if name_key(name) not in known), None):
        raise InputError(f"--type: no type is named {unknown!r}. {suggestion(unknown, known.values())}")
    return sorted({known[name_key(name)] for name in names})


def _in_words(post: _Post, event_ids: Sequence[str]) -> str:
    events = [f"{post.type(i).replace('_', ' ')} (“{post.words(i)}”)" for i in event_ids]
    return "The post says that {} caused {}.".format(*events) if events[1:] else f"The post reports {events[0]}."


def _pair_rows(scored: _Scored, wanted: LeastSure) -> list[Row]:
    if not (found := scored.rows("pairs", pairs=wanted.rows, hopeless_below=_HOPELESS_BELOW)):
        raise InputError(f"Corpus {scored.names['corpus']} has no likely pair left to correct. Add posts to it.")
    posts, rows = _posts(scored, found), list[Row]()
    for tweet_id, *ends, probability in found:
        post = posts[tweet_id]
        shown = (masked(post.text), *map(post.words, ends), "", round(probability, 3), *map(post.type, ends))
        rows.append((tweet_id, *shown, "", "", post.key(ends)))
    return rows


def _posts(scored: _Scored, found: Sequence[tuple[Any, ...]]) -> dict[str, _Post]:
    """Each row found starts with a tweet's id."""
    posts = {}
    for tweet_id, text, events, links in scored.rows("posts", tweet_ids=[row[0] for row in found]):
        spans = {event_id: (start, end) for event_id, start, end, *_ in events}
        meanings = {spans[i]: Meaning(kind, status, _found(thing, text)) for i, _, _, kind, status, thing in events}
        linked = frozenset((spans[cause], spans[effect]) for cause, effect in links or ())
        posts[tweet_id] = _Post(text, spans, Annotation(frozenset(meanings), linked, meanings))
    return posts


def _found(words: str | None, text: str) -> Span | None:
    return (text.index(words), text.index(words) + len(words)) if words and words in text else None
