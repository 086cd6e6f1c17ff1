"""The classifiers that link a tweet's events, their scores and their links."""

from ..table import Column, Table
from .tweets import CORPUS, TWEET_ID

CLASSIFIER_ID = Column("classifier_id", "text", "One trained model: its name and the start of its fingerprint.")
CLASSIFIER = Column("classifier", "text", "The classifier's name in the experiment file.")
SPLIT = Column(
    "split",
    "text",
    "What the tweets were used for. Only test is held out.",
    one_of=("train", "validation", "test"),
)
FOLD = Column("fold", "integer", "From 1, where the classifier is cross-validated by topic.", nullable=True, minimum=1)


def _share(name: str, comment: str, nullable: bool = False) -> Column:
    return Column(name, "number", comment, nullable=nullable, minimum=0, maximum=1)


def _count(name: str, comment: str) -> Column:
    return Column(name, "integer", comment, minimum=0)


CLASSIFIERS = Table(
    "classifiers",
    "One row per trained model: a classifier of the experiment file, with one seed.",
    key=("classifier_id",),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        Column("model", "text", "The method: reader, cast, cast_tuned, llm or a baseline."),
        Column("variant", "text", "What was left out.", one_of=("full", "no_space", "no_time", "no_space_time")),
        Column("seed", "integer", "The seed of its first weights, its dropout and its batches' order."),
        FOLD,
        Column("encoder", "text", "The pretrained model that reads the tweets, if any.", nullable=True),
        Column("encoder_revision", "text", "The encoder's commit, or a fingerprint of its folder.", nullable=True),
        Column("training_corpora", "text", "The corpora that it was trained on, parted by commas."),
        Column("training_pairs", "integer", "Ordered pairs of events in the training split.", minimum=0),
        Column("training_links", "integer", "Those of them that are labelled causal.", minimum=0),
        _count("epochs", "Epochs run; 0 for a model that is fitted in one go."),
        _count("best_epoch", "The epoch whose weights were kept, from 1."),
        _share("threshold", "The probability from which a pair is causal, chosen on the validation split."),
        Column("settings", "text", "Its hyperparameters, as JSON."),
        Column("device", "text", "Where it was trained: cpu, cuda or, for an LLM, none."),
        Column("folder", "text", "Where it is saved, within the workspace's lake."),
        Column("tagger_folder", "text", "Where its trigger tagger is, if version 0.1.0 trained one.", nullable=True),
        Column("was_saved", "boolean", "Whether it was read from a saved folder, and not trained here."),
    ),
)

TRAINING_CURVES = Table(
    "training_curves",
    "One row per trained model and epoch.",
    key=("classifier_id", "epoch"),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        Column("epoch", "integer", "From 1.", minimum=1),
        Column("training_loss", "number", "Mean loss of the training pairs, with dropout.", minimum=0),
        Column("validation_loss", "number", "Mean loss of the validation pairs.", minimum=0),
        _share("validation_auc", "Area under the ROC curve of the validation pairs."),
        _share("validation_average_precision", "Area under their precision-recall curve. It picks the epoch."),
    ),
)

TWEET_SPLITS = Table(
    "tweet_splits",
    "One row per classifier and labelled tweet that it was trained or tested on. Every seed has the same.",
    key=("classifier", "fold", "corpus", "tweet_id"),
    columns=(CLASSIFIER, FOLD, CORPUS, TWEET_ID, SPLIT),
)

CLASSIFIER_SCORES = Table(
    "classifier_scores",
    "One row per trained model, labelled corpus and split other than train, over ordered pairs of labelled events.",
    key=("classifier_id", "corpus", "split"),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        CORPUS,
        SPLIT,
        Column("pairs", "integer", "Ordered pairs of events within a tweet.", minimum=1),
        Column("links", "integer", "Those of them that are labelled causal.", minimum=0),
        _share("accuracy", "Share of the pairs that were judged rightly."),
        _share("precision", "Share of the pairs judged causal that are; 0 where none was."),
        _share("recall", "Share of the causal pairs that were found; 0 where there is none."),
        _share("f1", "F1 of the causal class."),
        _share("macro_precision", "Mean of the precision of the causal class and that of the other."),
        _share("macro_recall", "Mean of the two classes' recall."),
        _share("macro_f1", "Mean of the two classes' F1."),
        _share("undirected_f1", "F1 over unordered pairs, which are linked if either direction is."),
        _share("auc", "Area under the ROC curve; null where the pairs are all of one class.", nullable=True),
        Column(
            "repeats_left_out",
            "integer",
            "Test tweets left out of these scores, because they repeat a tweet that trained or validated the model.",
            nullable=True,
            minimum=0,
        ),
    ),
)

CAUSAL_LINKS = Table(
    "causal_links",
    "One row per ordered pair of events in a scored tweet. Filter on is_causal for the links found.",
    key=("classifier_id", "corpus", "cause_event_id", "effect_event_id"),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        CORPUS,
        TWEET_ID,
        Column("cause_event_id", "text", "The candidate cause, in events."),
        Column("effect_event_id", "text", "The candidate effect, in events."),
        Column("cause", "text", "The cause's trigger."),
        Column("effect", "text", "The effect's trigger."),
        _share("probability", "That the cause brought the effect about, calibrated on the validation split."),
        Column("is_causal", "boolean", "Whether the probability reaches the classifier's threshold."),
        Column("labelled_causal", "boolean", "What the labels say; null in a tweet with none.", nullable=True),
    ),
)

RAW_TEXT_SCORES = Table(
    "raw_text_scores",
    "Two rows per trained model and test corpus: its scores with no triggers given.",
    key=("classifier_id", "corpus", "found_by", "finding"),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        CORPUS,
        Column("found_by", "text", "How the triggers were found.", one_of=("reader", "llm")),
        Column("finding", "text", "What is scored.", one_of=("triggers", "links")),
        _count("labelled", "How many the test tweets' labels have."),
        _count("found", "How many were found."),
        _count("correct", "Those of them that match a label, to the character and in direction."),
        _share("precision", "correct / found; 0 where none was found."),
        _share("recall", "correct / labelled; 0 where none is labelled."),
        _share("f1", "Their harmonic mean."),
        _share("f1_low", "The lower end of its 95% bootstrap interval over the test tweets.", nullable=True),
        _share("f1_high", "The upper end.", nullable=True),
    ),
)

TUNING_GAINS = Table(
    "tuning_gains",
    "One row per fine-tuned reader and test corpus: its links from raw text, against the ready reader's.",
    key=("classifier_id", "corpus"),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        CORPUS,
        _count("tweets", "The test tweets."),
        _count("links", "Their labelled links."),
        _share("f1", "The fine-tuned reader's F1."),
        _share("ready_f1", "The ready reader's."),
        Column("gain_low", "number", "The low end of a 95% interval for f1 less ready_f1.", nullable=True),
        Column("gain_high", "number", "Its high end.", nullable=True),
        Column(
            "verdict",
            "text",
            "Whether fine-tuning helped. With under 20 links there are too few to tell.",
            one_of=("better", "worse", "no clear difference", "too few"),
        ),
    ),
)

CORPUS_COVERAGE = Table(
    "corpus_coverage",
    "One row per classifier and scored corpus: what it has seen of the corpus, and how dense the corpus is.",
    key=("classifier_id", "corpus"),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        CORPUS,
        _count("tweets", "The corpus's tweets."),
        Column(
            "was_tested", "boolean", "Whether any of them was in a test split. If not, its accuracy here is unknown."
        ),
        _count("tweets_tested", "Tweets whose text was in a test split."),
        _count("tweets_in_training", "Tweets whose text was in the training or validation split."),
        _count("events", "The corpus's events."),
        _count("events_with_neighbours", "Events whose window holds an event of another tweet."),
        _count("events_with_near_neighbours", "Those for which one such event is also within radius_km."),
    ),
)

SEARCH_TRIALS = Table(
    "search_trials",
    "One row per classifier with a search, fold and setting that was tried, with its first seed.",
    key=("classifier", "fold", "settings"),
    columns=(
        CLASSIFIER,
        FOLD,
        Column("settings", "text", "What the trial set, as JSON."),
        _share("validation_average_precision", "Of its best epoch. A network's trial has a quarter of its epochs."),
        Column("is_chosen", "boolean", "Whether the classifier was then trained with these settings."),
    ),
)

_TASK = Column(
    "task", "text", "A test with or without triggers, or a scored corpus.", one_of=("triggers", "raw text", "scoring")
)

CLASSIFIER_REQUESTS = Table(
    "classifier_requests",
    "One row per LLM classifier, task and tweet that it was asked about.",
    key=("classifier_id", "corpus", "task", "tweet_id"),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        CORPUS,
        _TASK,
        TWEET_ID,
        Column("call_id", "text", "The call, in llm_calls; null where the request was refused.", nullable=True),
        Column("problem", "text", "Why the reply is unusable. The tweet then counts as having no link.", nullable=True),
    ),
)

CLASSIFIER_COSTS = Table(
    "classifier_costs",
    "One row per LLM classifier, corpus and task: what its answers cost, whichever run paid.",
    key=("classifier", "corpus", "task"),
    columns=(
        CLASSIFIER,
        CORPUS,
        _TASK,
        Column("model_name", "text", "The model that answered.", nullable=True),
        Column("model_revision", "text", "Its commit, or the label given to a server's.", nullable=True),
        _count("tweets", "Tweets asked about."),
        _count("unusable", "Those that got no usable reply."),
        _count("calls", "Distinct calls."),
        Column("prompt_tokens", "integer", "Tokens in.", nullable=True),
        Column("completion_tokens", "integer", "Tokens out.", nullable=True),
        Column("seconds_per_call", "number", "The mean wait for a reply.", nullable=True),
    ),
)

VIEWS = (CLASSIFIER_COSTS,)
TABLES: tuple[Table, ...] = (
    CLASSIFIERS,
    TRAINING_CURVES,
    SEARCH_TRIALS,
    CLASSIFIER_REQUESTS,
    TWEET_SPLITS,
    CLASSIFIER_SCORES,
    RAW_TEXT_SCORES,
    TUNING_GAINS,
    CORPUS_COVERAGE,
    CAUSAL_LINKS,
)
