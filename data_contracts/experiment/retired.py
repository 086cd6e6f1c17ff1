"""Reads what the ready reader has replaced in an experiment file, and says what it made of it."""

from importlib.resources import files
from typing import Any

from .section import as_list

_STARTER = "starter"
_UNUSED = {"corpora": ("triggers", "place_model"), "classifiers": ("tagger",)}
_USES = ("test", "score", "test_raw_text", "cross_tweet_links")


def without_retired(values: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The file's values as they are written today, and a notice of each change."""
    values, notices = dict(values), []
    for kind, keys in _UNUSED.items():
        if not isinstance(sections := values.get(kind), dict):
            continue
        values[kind] = dict(sections)
        for name, section in sections.items():
            if isinstance(section, dict):
                values[kind][name] = {key: value for key, value in section.items() if key not in keys}
                notices += [
                    f"{kind}.{name}.{key}: the reader does this now. Remove the key." for key in keys if key in section
                ]

    corpora, classifiers = values.get("corpora", {}), values.get("classifiers")
    if not (isinstance(corpora, dict) and isinstance(classifiers, dict)) or _STARTER in corpora:
        return values, notices
    for name, section in classifiers.items():
        if _names(section, "train") == [_STARTER]:
            classifiers[name] = {key: section[key] for key in _USES if key in section}
            notices.append(
                f'classifiers.{name}: the ready reader takes the place of train = "starter". Keep only score.'
            )
        elif _STARTER in _names(section, "train") and section.get("model") == "cast_tuned":
            kept = {key: section[key] for key in (*_USES, "seeds", "split", "folds") if key in section}
            classifiers[name] = kept | {"model": "reader", "train": [n for n in section["train"] if n != _STARTER]}
            notices.append(
                f'classifiers.{name}: the reader is fine-tuned in the place of cast_tuned on "starter". '
                'Set model = "reader", and take "starter" out of train.'
            )
        if any(_STARTER in _names(classifiers[name], key) for key in ("train", "test", "score")):
            values["corpora"] = corpora | {_STARTER: {"path": str(files("knockon.examples") / "data" / "tweets.jsonl")}}
            notices.append(f'classifiers.{name}: "starter" is now the 320 labelled posts of the example.')
    return values, notices


def _names(section: Any, key: str) -> list[Any]:
    names = as_list(section.get(key)) if isinstance(section, dict) else None
    return list(names) if isinstance(names, list | tuple) else []
