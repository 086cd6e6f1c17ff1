"""How sure one can be of the classifiers' scores. All of it is measured on the test split."""

from ..table import Column, Table
from .classifiers import CLASSIFIER
from .tweets import CORPUS

METRICS = {
    "accuracy": "Share of the ordered pairs that were judged rightly.",
    "precision": "Share of the pairs judged causal that are.",
    "recall": "Share of the causal pairs that were found.",
    "f1": "F1 of the causal class.",
    "macro_f1": "Mean of the F1 of the causal class and that of the other.",
    "auc": "Area under the ROC curve.",
    "undirected_f1": "F1 where two events are linked if either direction is.",
}

_KEY = ("corpus", "classifier", "variant")
_TESTED = (
    CORPUS,
    CLASSIFIER,
    Column("model", "text", "The method, as in classifiers."),
    Column("variant", "text", "What was left out of it: full where nothing was."),
)
_METRIC = Column("metric", "text", "What is measured, as in classifier_scores.", one_of=tuple(METRICS))
_SEEDS = Column("seeds", "integer", "How many seeds the mean is over.", minimum=1)
_TWEETS = Column("tweets", "integer", "Test tweets with two events or more: what is resampled.", minimum=1)


def _share(name: str, comment: str, nullable: bool = False) -> Column:
    return Column(name, "number", comment, nullable=nullable, minimum=0, maximum=1)


def _with_interval(name: str, comment: str, prefix: str = "", minimum: int = 0) -> tuple[Column, ...]:
    comments = {
        name: comment,
        f"{prefix}low": "The lower end of its 95% bootstrap interval.",
        f"{prefix}high": "The upper end of its 95% bootstrap interval.",
    }
    return tuple(Column(n, "number", c, nullable=True, minimum=minimum, maximum=1) for n, c in comments.items())


SCORE_INTERVALS = Table(
    "score_intervals",
    "One row per tested corpus, classifier and metric, with an interval from resampling the test tweets.",
    key=(*_KEY, "metric"),
    columns=(
        *_TESTED,
        _METRIC,
        *_with_interval("estimate", "The mean over seeds, with folds pooled; null for the auc of a single class."),
        _SEEDS,
        _TWEETS,
    ),
)

SCORE_DIFFERENCES = Table(
    "score_differences",
    "One row per metric and ordered pair of classifiers that were tested on the same tweets of a corpus.",
    key=(*_KEY, "versus", "versus_variant", "metric"),
    columns=(
        *_TESTED,
        Column("versus", "text", "The classifier that it is compared with."),
        Column("versus_model", "text", "That one's method."),
        Column("versus_variant", "text", "That one's variant."),
        Column("is_reference", "boolean", "Whether that is an ablation's full model, or another method's CaST."),
        _METRIC,
        *_with_interval("difference", "The classifier's score less the other's, on the same resamples.", minimum=-1),
        Column("excludes_zero", "boolean", "Whether the whole interval lies on one side of zero."),
        _TWEETS,
    ),
)

CALIBRATION_SCORES = Table(
    "calibration_scores",
    "One row per tested corpus and classifier: how far its probabilities can be taken at their word.",
    key=_KEY,
    columns=(
        *_TESTED,
        _share("expected_calibration_error", "Mean gap between probability and share of links, over ten bins."),
        _share("brier_score", "Mean squared error of the probabilities."),
        _SEEDS,
    ),
)

CALIBRATION_BINS = Table(
    "calibration_bins",
    "One row per tested corpus, classifier and tenth of the probability scale that holds a pair.",
    key=(*_KEY, "bin_start"),
    columns=(
        *_TESTED,
        _share("bin_start", "The least probability in the bin."),
        _share("bin_end", "Where the next bin starts. The last bin includes 1."),
        Column("pairs", "integer", "Pairs in the bin, each counted once for every model that scored it.", minimum=1),
        _share("mean_probability", "Their mean probability."),
        _share("causal_share", "The share of them that is labelled causal."),
    ),
)

PRECISION_RECALL_CURVES = Table(
    "precision_recall_curves",
    "One row per tested corpus, classifier and threshold: at most 100 points a curve, with seeds and folds pooled.",
    key=(*_KEY, "threshold"),
    columns=(
        *_TESTED,
        _share("threshold", "The probability from which a pair would be judged causal."),
        _share("precision", METRICS["precision"]),
        _share("recall", METRICS["recall"]),
    ),
)


def _scores(name: str, comment: str) -> Table:
    columns = [*_TESTED, _SEEDS, _TWEETS]
    for metric, meaning in METRICS.items():
        columns += _with_interval(metric, meaning, f"{metric}_")
    columns.append(Column("versus", "text", "An ablation's full model, or another method's CaST.", nullable=True))
    for metric in ("f1", "auc"):
        difference = f"{metric}_difference"
        columns += _with_interval(difference, f"The {metric} less that of versus.", f"{difference}_", minimum=-1)
    return Table(name, comment, key=_KEY, columns=tuple(columns))


TABLES = (SCORE_INTERVALS, SCORE_DIFFERENCES, CALIBRATION_SCORES, CALIBRATION_BINS, PRECISION_RECALL_CURVES)
VIEWS = (
    _scores("score_summary", "One row per tested corpus and classifier, with every metric and its interval."),
    _scores("baseline_comparison", "The CaST paper's Table I: one row per tested corpus and unablated classifier."),
    _scores("ablation_study", "The CaST paper's Table II: one row per tested corpus and ablation or its full model."),
)
