"""Every classifier of event pairs, by its name in the experiment file."""

from pathlib import Path
from typing import Any

from ..data_contracts.experiment.classifiers import Settings
from .classifiers.model import PairModel


def build_model(settings: Settings, encoder: Path | None) -> PairModel[Any]:
    """Only the class that is wanted is imported: transformers and torch-geometric take seconds each."""
    match settings.model:
        case "cast":
            from .cast.model import Cast as Model
        case "no_graph":
            from .cast.model import NoGraph as Model
        case "cast_tuned":
            from .tuned.model import CastTuned as Model
        case "word_prior":
            from .baselines.word_prior import WordPrior as Model
        case "anm":
            from .baselines.anm import AdditiveNoise as Model
        case "random_forest":
            from .baselines.random_forest import RandomForest as Model
        case "svm":
            from .baselines.svm import SupportVectors as Model
        case "bilstm":
            from .baselines.bilstm import BiLstm as Model
        case "bert":
            from .baselines.bert import Bert as Model
        case "deci":
            from .baselines.deci import Deci as Model
        case "ppat":
            from .baselines.ppat import Ppat as Model
        case "daprompt":
            from .baselines.daprompt import DaPrompt as Model
        case "reader" | "llm":
            raise ValueError(f"{settings.model} is no network over pairs")
    return Model(settings, encoder)
