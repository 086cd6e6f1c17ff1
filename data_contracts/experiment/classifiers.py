"""The `[classifiers.NAME]` section."""

from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, ValidationInfo, field_validator, model_validator

from .section import Names, Section, as_list, folder_or_id

ModelName = Literal[
    "reader",
    "cast",
    "cast_tuned",
    "no_graph",
    "word_prior",
    "anm",
    "random_forest",
    "svm",
    "bilstm",
    "bert",
    "deci",
    "ppat",
    "daprompt",
    "llm",
]
Ablated = Literal["space", "time"]

ROBERTA = "FacebookAI/roberta-base"
READER_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
READER_ENCODER_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


@dataclass(frozen=True)
class Kind:
    """What planning must know of a model, without importing it."""

    # The settings that it has.
    keys: tuple[str, ...]
    # Those whose default differs from CaST's.
    defaults: dict[str, Any] = field(default_factory=dict)
    # It reads the frozen encoder's stored vectors.
    reads_embeddings: bool = False
    # A pair's score depends on times and places, and on the other tweets of its window.
    reads_windows: bool = False


_LOOP = ("learning_rate", "max_epochs", "patience", "dropout")
_HEAD = ("encoder", *_LOOP, "hidden_size", "batch_size")
_TUNING = ("encoder", *_LOOP, "batch_size", "encoder_layers", "frozen_layers")
_NO_GRAPH = ("encoder", *_LOOP, "ablate", "trigger_weight", "window_hours", "hidden_size", "focal_gamma", "batch_edges")
_VECTORS = ("encoder", "trigger_weight")

KINDS: dict[ModelName, Kind] = {
    "reader": Kind(
        ("learning_rate", "max_epochs"), {"encoder": READER_ENCODER, "learning_rate": 5e-5, "max_epochs": 3}
    ),
    "cast": Kind((*_NO_GRAPH, "heads", "neighbours", "min_similarity", "radius_km"), {}, True, True),
    "cast_tuned": Kind(
        (*_TUNING, "hidden_size", "heads"),
        {"learning_rate": 1e-4, "max_epochs": 4, "hidden_size": 128, "heads": 4}
        | {"encoder_layers": 10, "frozen_layers": 4},
    ),
    "no_graph": Kind(_NO_GRAPH, {}, True, True),
    "word_prior": Kind(()),
    "anm": Kind(_VECTORS, {"trigger_weight": 1.0}, reads_embeddings=True),
    "random_forest": Kind((*_VECTORS, "tree_depth"), {"trigger_weight": 1.0}, reads_embeddings=True),
    "svm": Kind((*_VECTORS, "penalty"), {"trigger_weight": 1.0}, reads_embeddings=True),
    "bilstm": Kind((*_HEAD, "pairs_per_epoch"), {"max_epochs": 15, "patience": 3, "batch_size": 32}),
    "bert": Kind(
        (*_TUNING, "pairs_per_epoch"),
        {"encoder": "google-bert/bert-base-uncased", "learning_rate": 2e-5, "max_epochs": 5, "patience": 2},
    ),
    "deci": Kind(_HEAD, {"max_epochs": 30, "patience": 5}),
    "ppat": Kind((*_HEAD, "heads", "focal_gamma"), {"max_epochs": 30, "patience": 5, "heads": 4}, True),
    "daprompt": Kind((*_TUNING, "pairs_per_epoch"), {"learning_rate": 3e-5, "max_epochs": 5, "patience": 2}),
    "llm": Kind(()),
}

_MOST_TRIALS = 27
# The plan rests on these.
_UNSEARCHED = ("encoder", "ablate", "window_hours", "radius_km")
# A model can only start from one whose weights have the same shapes.
SHAPE = ("model", "encoder", "encoder_revision", "encoder_layers", "frozen_layers", "hidden_size", "heads")


class Settings(Section):
    """A model and its hyperparameters, which are saved with its weights."""

    model: ModelName = Field(default="cast", description="With no `train`, `saved` or `llm`, it is the ready reader.")
    encoder: str = Field(
        default=ROBERTA, min_length=1, description="A Hugging Face id or a folder: BERT family, with a fast tokenizer."
    )
    ablate: Annotated[tuple[Ablated, ...], BeforeValidator(as_list)] = Field(
        default=(), description="What CaST does without."
    )
    trigger_weight: float = Field(
        default=0.7, ge=0, le=1, description="The trigger's share of an event's vector. The rest is the tweet's."
    )
    window_hours: float = Field(default=6, ge=0.01, le=24 * 366, description="The span of one graph.")
    neighbours: int = Field(
        default=2, ge=0, le=64, description="The most semantic, spatial and temporal edges, each, into an event."
    )
    min_similarity: float = Field(
        default=0.5, ge=-1, le=1, description="The least cosine of a semantic edge, about the mean training vector."
    )
    radius_km: float = Field(default=50, ge=0, le=20_000, description="The greatest distance of a spatial edge.")
    hidden_size: int = Field(default=256, ge=1, le=4096, description="The network's width.")
    heads: int = Field(default=16, ge=1, description="The attention heads that share it.")
    dropout: float = Field(default=0.1, ge=0, lt=1, description="In training.")
    focal_gamma: float = Field(default=2, ge=0, le=10, description="How much the loss discounts easy pairs.")
    learning_rate: float = Field(default=0.001, gt=0, le=1, description="Of Adam or AdamW.")
    max_epochs: int = Field(default=100, ge=1, description="The most epochs.")
    patience: int = Field(
        default=10, ge=1, description="Stops after so many epochs with no better validation average precision."
    )
    batch_edges: int = Field(
        default=50_000, ge=1, description="The most edges in a batch. A larger graph is a batch by itself."
    )
    batch_size: int = Field(
        default=16, ge=1, le=4096, description="Pairs for `bilstm`, `bert` and `daprompt`, and tweets for the others."
    )
    pairs_per_epoch: int | None = Field(default=None, ge=1, description="The most pairs in an epoch, drawn afresh.")
    encoder_layers: int | None = Field(default=None, ge=1, description="How many of the encoder's layers are kept.")
    frozen_layers: int = Field(default=0, ge=0, description="How many of those, from the bottom, stay as they are.")
    penalty: float = Field(default=1, gt=0, le=1e6, description="The support vector machine's C.")
    tree_depth: int = Field(default=10, ge=1, le=100, description="Of each tree in the forest.")

    @property
    def kind(self) -> Kind:
        return KINDS[self.model]

    @property
    def variant(self) -> str:
        return "_".join(["no", *self.ablate]) if self.ablate else "full"

    def in_effect(self) -> dict[str, Any]:
        """The model and the settings that it has, as JSON values."""
        return self.model_dump(mode="json", include={"model", *self.kind.keys})

    @model_validator(mode="before")
    @classmethod
    def _apply_the_models_defaults(cls, values: Any) -> Any:
        return _with_defaults(values)

    @field_validator("ablate")
    @classmethod
    def _in_one_order(cls, ablated: tuple[Ablated, ...]) -> tuple[Ablated, ...]:
        return tuple(sorted(set(ablated)))

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if "heads" in self.kind.keys and self.hidden_size % self.heads:
            raise ValueError(
                f"hidden_size ({self.hidden_size}) is shared among the heads ({self.heads}). "
                "Make it a multiple of heads"
            )
        return self


def _with_defaults(values: Any) -> Any:
    model = values.get("model", "cast") if isinstance(values, dict) else None
    if not isinstance(model, str) or model not in KINDS:
        return values
    kind = KINDS[model]
    if foreign := [key for key in values if key in Settings.model_fields.keys() - {"model", *kind.keys}]:
        raise ValueError(f"{model} has no {foreign[0]}. Its settings are: {', '.join(kind.keys) or 'none'}")
    return kind.defaults | values


class ClassifierSpec(Settings):
    train: Names = Field(
        default=(), description="Labelled corpora, split together. An LLM is only tested on their test split."
    )
    saved: str | None = Field(
        default=None, description="In place of `train` and the settings: a folder of `knockon export classifier`."
    )
    test: Names = Field(
        default=(), description="Further labelled corpora, each tested whole, less its repeats of training tweets."
    )
    score: Names = Field(default=(), description="Corpora whose impacts, links and cascades are published.")
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**32)], ...] = Field(
        default=(0,), min_length=1, description="A model is trained and tested for each. The first one scores."
    )
    split: Literal["hash", "time", "corpus", "topic"] = Field(
        default="hash", description="How the `train` corpora are split."
    )
    folds: int = Field(default=5, ge=2, le=20, description="For a split by topic.")
    source_texts: str | None = Field(
        default=None, description="The folder with CrisisLex and IDRISI, from which the ready reader is trained anew."
    )
    test_raw_text: bool | None = Field(
        default=None,
        description="Whether to test with no triggers given too. By default, with `score`, a reader or an LLM.",
    )
    cross_tweet_links: bool = Field(default=False, description="Whether to publish the table of links across posts.")
    encoder_revision: str | None = Field(
        default=None,
        min_length=1,
        description="A branch, tag or commit of the encoder. The default is its main branch.",
    )
    llm: str | None = Field(
        default=None, description="An entry of `[models]`, which is asked in place of a trained model."
    )
    start: str | None = Field(
        default=None, description="Another classifier, whose trained weights this one begins with."
    )
    search: bool | dict[str, Annotated[tuple[int | float, ...], Field(min_length=1)]] = Field(
        default=False, description="`true` for the usual search, or values to try, as in `{ dropout = [0.1, 0.3] }`."
    )
    unlabelled_neighbours: bool = Field(
        default=False, description="Whether CaST trains and is tested with the corpus's unlabelled posts in its graphs."
    )

    @property
    def trials(self) -> list[dict[str, Any]]:
        """What the search tries."""
        grid = self._usual_grid() if self.search is True else self.search or {}
        values = product(*map(dict.fromkeys, grid.values()))
        return [dict(zip(grid, one, strict=True)) for one in values] if grid else []

    def _usual_grid(self) -> dict[str, tuple[float, ...]]:
        """Three values of the setting that matters most, the given one first."""
        grids = {
            key: tuple(float(f"{getattr(self, key) * factor:.3g}") for factor in (1, 1 / 3, 3))
            for key in ("learning_rate", "penalty")
        }
        grids["tree_depth"] = (self.tree_depth, max(1, self.tree_depth // 2), 2 * self.tree_depth)
        grids["trigger_weight"] = (self.trigger_weight, 0.7, 0.4)
        return next(({key: grid} for key, grid in grids.items() if key in self.kind.keys), {})

    @property
    def settings(self) -> Settings:
        return Settings(**self.in_effect())

    @property
    def is_ready(self) -> bool:
        return not (self.train or self.saved or self.source_texts or self.llm)

    @model_validator(mode="before")
    @classmethod
    def _apply_the_models_defaults(cls, values: Any) -> Any:
        if isinstance(values, dict) and (values.get("llm") or values.get("model") == "llm"):
            if not values.get("llm") or values.get("model", "llm") != "llm":
                raise ValueError("name an entry of [models] under llm, and leave model out")
            if others := values.keys() & {"saved", "source_texts", "seeds", *_OF_TRAINING}:
                raise ValueError(f"an LLM is not trained. Remove {', '.join(sorted(others))}")
            values = values | {"model": "llm"}
        elif isinstance(values, dict) and not any(values.get(key) for key in ("train", "saved", "source_texts")):
            training = {*Settings.model_fields, "seeds", "split", "folds", *_OF_TRAINING} - {"model"}
            if values.get("model", "reader") != "reader" or values.keys() & training:
                raise ValueError(
                    "name labelled corpora under train, or a folder under saved. "
                    "For the ready reader, keep only score and test"
                )
            values = values | {"model": "reader"}
        return _with_defaults(values)

    @field_validator("encoder")
    @classmethod
    def _find_local_folder(cls, name: str, info: ValidationInfo) -> str:
        return folder_or_id(name, info)

    @field_validator("saved", "source_texts")
    @classmethod
    def _find_saved_folder(cls, path: str, info: ValidationInfo) -> str:
        return folder_or_id(path if path.startswith((".", "/", "~")) else f"./{path}", info)

    @field_validator("train", "test", "score", "seeds")
    @classmethod
    def _drop_repeats(cls, values: tuple[str | int, ...]) -> tuple[str | int, ...]:
        return tuple(dict.fromkeys(values))

    @model_validator(mode="after")
    def _is_trained_or_saved(self) -> Self:
        if self.is_ready and not (self.score or self.test):
            raise ValueError("name corpora under score, for the ready reader, or labelled ones under train")
        if self.llm and not (self.train or self.test or self.score):
            raise ValueError("name corpora under test or score, or under train for their test split alone")
        if self.source_texts and (self.model != "reader" or self.train):
            raise ValueError('source_texts trains the ready reader anew. Set model = "reader", and remove train')
        if self.saved and (fixed := self.model_fields_set - {"saved", "test", "score", *_USES}):
            raise ValueError(f"a saved classifier is not trained again. Remove {', '.join(sorted(fixed))}")
        return self

    @model_validator(mode="after")
    def _tests_are_held_out(self) -> Self:
        if both := [name for name in self.test if name in self.train]:
            raise ValueError(
                f"corpus {both[0]} is under both train and test. "
                "Take it out of test: a tenth of each training corpus is tested anyway"
            )
        if self.split == "corpus" and not self.test:
            raise ValueError('split = "corpus" tests on other corpora alone. Name one under test')
        if self.split == "topic" and (self.test or self.score):
            raise ValueError('split = "topic" trains a model for each fold. Move test and score to another classifier')
        if self.split != "topic" and "folds" in self.model_fields_set:
            raise ValueError('folds go by topic. Set split = "topic", or remove folds')
        return self

    @model_validator(mode="after")
    def _model_can_be_trained_so(self) -> Self:
        if self.model == "reader" and (others := self.model_fields_set & set(_OF_TRAINING)):
            raise ValueError(f"the reader has no {min(others)}. Remove it")
        if self.encoder_revision and "encoder" not in self.kind.keys:
            raise ValueError(f"{self.model} has no encoder. Remove encoder_revision")
        if self.start and "learning_rate" not in self.kind.keys:
            raise ValueError(f"{self.model} is fitted in one go. Remove start")
        if self.unlabelled_neighbours and not self.kind.reads_windows:
            raise ValueError(f"{self.model} reads each tweet by itself. Remove unlabelled_neighbours")
        grid = {} if isinstance(self.search, bool) else self.search
        allowed = [key for key in self.kind.keys if key not in (*_UNSEARCHED, *(SHAPE if self.start else ()))]
        if foreign := grid.keys() - set(allowed):
            raise ValueError(f"search cannot try {min(foreign)}. It can try: {', '.join(allowed) or 'nothing'}")
        if (count := prod(map(len, grid.values()))) > _MOST_TRIALS:
            raise ValueError(f"search has {count:,} combinations, and the limit is {_MOST_TRIALS}. Give fewer values")
        for trial in self.trials:
            try:
                Settings(**self.in_effect() | trial)
            except ValidationError as error:
                raise ValueError(f"search cannot try {trial}: {error.errors()[0]['msg']}") from None
        return self


_OF_TRAINING = ("encoder_revision", "start", "search", "unlabelled_neighbours")
_USES = ("test_raw_text", "cross_tweet_links")
