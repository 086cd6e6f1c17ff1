"""The steps that later stages build on, under the experiment's own names."""

from dataclasses import dataclass

from ..step import Step


@dataclass(frozen=True)
class CorpusSteps:
    name: str
    # Its folder has `tweets`, `labelled_events` and `labelled_links`.
    tweets: Step
    # `place_mentions`, `time_mentions` and `tweet_positions`.
    places: Step
    # `events`, and `links`: the labelled ones, by event_id.
    events: Step


@dataclass(frozen=True)
class Scored:
    """One trained model's judgement of one corpus."""

    classifier: str
    model: str
    # "full", "no_space", "no_time" or "no_space_time".
    variant: str
    seed: int
    # From 1 where the classifier is cross-validated; each fold tests other tweets.
    fold: int | None
    corpus: CorpusSteps
    # `classifiers`, with the threshold.
    training: Step
    # `causal_links` and, for a labelled corpus, `tweet_splits`. Its labels name the classifier and the corpus.
    step: Step
