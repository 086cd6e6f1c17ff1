"""Plans the steps that follow a corpus's scoring. Nothing heavy is imported until a step works."""

from ...classifiers.planned import Scored
from ...step import Step, deferred
from .files import ScoredFolders


def cascades_step(scored: Scored, sample_every: int, window_hours: float) -> Step:
    """Its folder also holds `strongest_cascades`: `cause`, `effect`, `tweets` and `examples`, strongest first."""
    return Step(
        scored.step.lake,
        "cascades",
        version=2,
        subject=scored.step.subject,
        inputs={"sample_every": sample_every, "window_hours": float(window_hours)},
        work=deferred(".tasks.posts.cascades.counting.count_cascades", _folders(scored), sample_every, window_hours),
        needs=_needs(scored),
        tables=("cascades", "event_types"),
        constants=_labels(scored),
    )


def cross_tweet_step(scored: Scored, window_hours: float, radius_km: float) -> Step:
    return Step(
        scored.step.lake,
        "cross_tweet_links",
        version=2,
        subject=scored.step.subject,
        inputs={"window_hours": float(window_hours), "radius_km": float(radius_km)},
        work=deferred(
            ".tasks.posts.cascades.across.link_across_tweets",
            _folders(scored),
            scored.training.folder,
            window_hours,
            radius_km,
        ),
        needs=(*_needs(scored), scored.training),
        tables=("cross_tweet_links",),
        constants=_labels(scored),
    )


def _needs(scored: Scored) -> tuple[Step, ...]:
    return scored.corpus.tweets, scored.corpus.places, scored.corpus.events, scored.step


def _folders(scored: Scored) -> ScoredFolders:
    return ScoredFolders(*(step.folder for step in _needs(scored)))


def _labels(scored: Scored) -> dict[str, str]:
    classifier_id = scored.step.constants["classifier_id"]
    return {"classifier_id": classifier_id, "classifier": scored.classifier, "corpus": scored.corpus.name}
