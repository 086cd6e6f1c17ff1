"""Plans the steps that read a corpus: its tweets, places, events and embeddings."""

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.lake import Lake
from ...adapters.lake.memo import Memo
from ..step import Step, deferred
from .planned import CorpusSteps
from .triggers import StoredTagger

_PLACES_VERSION = 1
_TAGGING_VERSION = 1
_EMBEDDINGS_VERSION = 2


def places_step(corpus: str, ingest: Step, model: Pretrained | None) -> Step:
    revision = model and model.revision
    memo = Memo.of(ingest.lake, "places", _PLACES_VERSION, revision)
    return Step(
        ingest.lake,
        "places",
        _PLACES_VERSION,
        subject=f"corpus {corpus}",
        inputs={"place model's revision": revision},
        work=deferred(".tasks.posts.places.find_places", model, memo, ingest.folder),
        needs=(ingest,),
        tables=("place_mentions", "time_mentions", "tweet_positions"),
        constants={"corpus": corpus},
        uses_model=model is not None,
        memos=(memo,),
        share=deferred(".tasks.posts.places.mark_places", model, memo, ingest.folder) if model else None,
    )


def stored_tagger(step: Step) -> StoredTagger:
    return StoredTagger(step.folder, Memo.of(step.lake, "triggers", _TAGGING_VERSION, step.key))


def events_step(corpus: str, tweets: Step, tagger: Step | None) -> Step:
    stored = stored_tagger(tagger) if tagger else None
    return Step(
        tweets.lake,
        "events",
        version=2,
        subject=f"corpus {corpus}",
        inputs={},
        work=deferred(".tasks.classifiers.events.find_events", corpus, stored, tweets.folder),
        needs=(tweets, tagger) if tagger else (tweets,),
        tables=("events",),
        constants={"corpus": corpus},
        uses_model=stored is not None,
        memos=(stored.memo,) if stored else (),
    )


def labelled_events_step(corpus: str, tweets: Step) -> Step:
    """Apart from `events_step`, so that training rests on no tagger."""
    work = deferred(".tasks.classifiers.events.keep_labelled_events", corpus, tweets.folder)
    return Step(tweets.lake, "labelled_events", 1, f"corpus {corpus}", inputs={}, work=work, needs=(tweets,))


def embeddings_memo(lake: Lake, encoder: Pretrained) -> Memo:
    return Memo.of(lake, "embeddings", _EMBEDDINGS_VERSION, encoder.revision)


def embeddings_step(corpus: CorpusSteps, encoder: Pretrained) -> Step:
    memo = embeddings_memo(corpus.tweets.lake, encoder)
    arguments = (encoder, memo, corpus.tweets.folder, corpus.events.folder)
    return Step(
        corpus.tweets.lake,
        "embeddings",
        _EMBEDDINGS_VERSION,
        subject=f"{corpus.events.stage.replace('_', ' ')} of corpus {corpus.name}, encoder {encoder.name}",
        inputs={"encoder revision": encoder.revision},
        work=deferred(".tasks.classifiers.embeddings.embed_corpus", *arguments),
        needs=(corpus.tweets, corpus.events),
        uses_model=True,
        memos=(memo,),
        share=deferred(".tasks.classifiers.embeddings.embed_share", *arguments),
    )
