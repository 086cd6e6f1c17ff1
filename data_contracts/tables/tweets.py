"""Tweets, what was found in them, and the classifiers that link their events."""

from ..table import Column, Table

CORPUS = Column("corpus", "text", "The corpus's name in the experiment file.")
TWEET_ID = Column("tweet_id", "text", "The tweet's id, as text: a number would round it.")
CLASSIFIER_ID = Column("classifier_id", "text", "One trained model: its name and the start of its fingerprint.")
CLASSIFIER = Column("classifier", "text", "The classifier's name in the experiment file.")
SPLIT = Column(
    "split",
    "text",
    "What the tweets were used for. Only test is held out.",
    one_of=("train", "validation", "test"),
)
SPAN = (
    Column("span_start", "integer", "Where it starts in the tweet's text, in characters from 0.", minimum=0),
    Column("span_end", "integer", "One past its last character.", minimum=1),
)


def _share(name: str, comment: str, nullable: bool = False) -> Column:
    return Column(name, "number", comment, nullable=nullable, minimum=0, maximum=1)


def _position(whose: str) -> tuple[Column, Column]:
    return (
        Column("latitude", "number", f"Degrees north, {whose}.", nullable=True, minimum=-90, maximum=90),
        Column("longitude", "number", f"Degrees east, {whose}.", nullable=True, minimum=-180, maximum=180),
    )


TWEETS = Table(
    "tweets",
    "One row per tweet that was kept, after merging duplicates and sampling.",
    key=("corpus", "tweet_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("text", "text", "The full text."),
        Column("posted_at", "timestamp", "When it was posted, in UTC.", nullable=True),
        *_position("from the tweet's metadata"),
        Column(
            "position_source",
            "text",
            "Whether the position is a point or the centre of a place's box.",
            nullable=True,
            one_of=("gps", "box"),
        ),
        Column("place", "text", "The place's name in the tweet's metadata.", nullable=True),
        Column("is_retweet", "boolean", "Whether it repeats another tweet."),
        Column("labelled", "boolean", "Whether its events and their causal links came with it."),
    ),
)

EVENTS = Table(
    "events",
    "One row per mention of an event in a tweet.",
    key=("corpus", "event_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("event_id", "text", "The tweet's id and the event's place in its text, from 1: 9017-2."),
        Column("trigger", "text", "The word or words that name the event."),
        *SPAN,
        Column("found_by", "text", "How the trigger was found.", one_of=("label", "pattern")),
        Column("arguments", "text", "The event's labelled arguments, as JSON.", nullable=True),
    ),
)

PLACE_MENTIONS = Table(
    "place_mentions",
    "One row per place named in a tweet's text. Places are from GeoNames (CC BY 4.0).",
    key=("corpus", "tweet_id", "span_start"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column("mention", "text", "The name as the tweet has it."),
        *SPAN,
        Column("place", "text", "The place that it was taken to mean: Rockport, TX, US."),
        Column("kind", "text", "What sort of place that is.", one_of=("town", "county", "state", "country")),
        *_position("for a town"),
    ),
)

CLASSIFIERS = Table(
    "classifiers",
    "One row per trained model: a classifier of the experiment file, with one seed.",
    key=("classifier_id",),
    columns=(
        CLASSIFIER_ID,
        CLASSIFIER,
        Column("model", "text", "The method: cast."),
        Column("variant", "text", "full, where no part of the method was left out."),
        Column("seed", "integer", "The seed of its first weights, its dropout and its batches' order."),
        Column("encoder", "text", "The model that embedded the tweets."),
        Column("encoder_revision", "text", "The encoder's commit, or a fingerprint of its folder."),
        Column("training_corpora", "text", "The corpora that it was trained on, parted by commas."),
        Column("training_pairs", "integer", "Ordered pairs of events in the training split.", minimum=1),
        Column("training_links", "integer", "Those of them that are labelled causal.", minimum=1),
        Column("epochs", "integer", "Epochs run.", minimum=1),
        Column("best_epoch", "integer", "The epoch whose weights were kept, from 1.", minimum=1),
        _share("threshold", "The probability from which a pair is causal, chosen on the validation split."),
        Column("settings", "text", "Its hyperparameters, as JSON."),
        Column("device", "text", "Where it was trained: cpu or cuda."),
        Column("folder", "text", "Where it is saved, within the workspace's lake."),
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
        Column("training_loss", "number", "Mean focal loss of the training pairs, with dropout.", minimum=0),
        Column("validation_loss", "number", "Mean focal loss of the validation pairs.", minimum=0),
        _share("validation_auc", "Area under the ROC curve of the validation pairs."),
        _share("validation_average_precision", "Area under their precision-recall curve. It picks the epoch."),
    ),
)

TWEET_SPLITS = Table(
    "tweet_splits",
    "One row per classifier and labelled tweet that it was trained or tested on. Every seed has the same.",
    key=("classifier", "corpus", "tweet_id"),
    columns=(CLASSIFIER, CORPUS, TWEET_ID, SPLIT),
)

CLASSIFIER_SCORES = Table(
    "classifier_scores",
    "One row per trained model, labelled corpus and split, over ordered pairs of labelled events.",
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
        _share("macro_f1", "Mean of the F1 of the causal class and that of the other."),
        _share("auc", "Area under the ROC curve; null where the pairs are all of one class.", nullable=True),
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
        _share("probability", "The model's score that the cause brought the effect about. Not calibrated."),
        Column("is_causal", "boolean", "Whether the probability reaches the classifier's threshold."),
        Column("labelled_causal", "boolean", "What the labels say; null in a tweet with none.", nullable=True),
    ),
)

TABLES: tuple[Table, ...] = (
    TWEETS,
    EVENTS,
    PLACE_MENTIONS,
    CLASSIFIERS,
    TRAINING_CURVES,
    TWEET_SPLITS,
    CLASSIFIER_SCORES,
    CAUSAL_LINKS,
)
