"""The language of a post, where its words settle it."""

import re
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ..addresses import ANY_ADDRESS

_NOT_PROSE = re.compile(rf"^RT\b|{ANY_ADDRESS}|#\w+")
_LEAST_CONFIDENCE = 0.5
# Dead and invented languages, and small ones for which short texts of their large neighbours are taken.
_LEFT_OUT = {"la", "eo", "vo", "an", "oc", "wa", "lb", "fy", "nn", "br"}


def language_of(text: str) -> str | None:
    """An ISO 639-1 code."""
    language, _ = _identifier().classify(_NOT_PROSE.sub(" ", text).lower())
    return language if len(language) == 2 else None


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True, min_confidence=_LEAST_CONFIDENCE)
    # "zxx" is no language at all.
    identifier.set_languages(["zxx", *{code for code in identifier.nb_classes if len(code) == 2} - _LEFT_OUT])
    return identifier
