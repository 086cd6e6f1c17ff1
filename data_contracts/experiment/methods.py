"""The hyperparameters and prompts of a `[[graphs]]` section."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ..choices import Method, Mode
from .section import Section

# Any other brace is text, so a template can show JSON.
PLACEHOLDER = re.compile(r"\{(\w+)\}")

_SAMPLING = {"method", "temperature", "top_p", "max_tokens", "stop"}
_SEARCH = {
    "mode",
    "iterations",
    "exploration",
    "children",
    "rollout_length",
    "merge_threshold",
    "step_max_tokens",
    "retries",
}


class Example(Section):
    """A worked turn. It is asked through the same template as the real pair."""

    cause: str
    effect: str
    # For MCTS: the events found so far, after the cause.
    path: tuple[str, ...] = ()
    reply: str


class Prompts(Section):
    """Replacements for the method's own prompts. Whatever is left out keeps its default."""

    system: str | None = Field(
        default=None, description='The system message, with the placeholders of `user`. `""` sends none.'
    )
    user: str | None = Field(
        default=None, description="The question, with `{cause}`, `{effect}` and, for MCTS, `{path}`."
    )
    examples: tuple[Example, ...] | None = Field(
        default=None, description="Worked turns: `cause`, `effect`, `reply` and, for MCTS, `path`. `[]` is none."
    )
    retry: str | None = Field(
        default=None, description="MCTS: the question after an unusable step. It has `{avoid}` too."
    )
    guidance: str | None = Field(
        default=None, description="MCTS: what follows each event of `{path}`; by default `this leads to`."
    )


class MethodSettings(Section):
    method: Method = Field(default="chains", description="Recorded chains take only `chains`.")
    mode: Mode = Field(
        default="clean", description="`clean` repairs the replies into a DAG, and `paper` follows the publication."
    )
    temperature: float = Field(default=0.6, ge=0, le=2, description="For sampling.")
    top_p: float = Field(default=0.6, gt=0, le=1, description="For sampling.")
    max_tokens: int = Field(default=4096, ge=1, description="The limit of any reply.")
    # By default a reply ends where the model starts to ask itself about another pair.
    stop: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        default=("\n\nCause:",), max_length=4, description="Up to four strings that end an answer."
    )
    prompts: Prompts = Prompts()

    iterations: int = Field(default=10, ge=1, le=10_000, description="MCTS: iterations.")
    exploration: float = Field(default=2.0, ge=0, allow_inf_nan=False, description="MCTS: λ in UCT.")
    children: int = Field(default=3, ge=1, le=100, description="MCTS: the children that an expanded node is given (J).")
    rollout_length: int = Field(default=8, ge=1, le=100, description="MCTS: the most steps of a rollout.")
    merge_threshold: float = Field(
        default=0.85, gt=0, le=1, description="MCTS: the Indel similarity from which a new event is an existing node."
    )
    step_max_tokens: int = Field(
        default=48, ge=1, description="MCTS: the limit of one step. A model that reasons gets `max_tokens`."
    )
    retries: int = Field(default=1, ge=0, le=10, description="MCTS: further draws after an unusable step.")

    def relevant(self) -> dict[str, Any]:
        """The settings that change this method's draft, apart from the prompts, which have their own hash."""
        return self.model_dump(mode="json", include=_SAMPLING | _SEARCH if self.method == "mcts" else _SAMPLING)

    @model_validator(mode="after")
    def _check_prompts(self) -> Self:
        prompts, system = self.prompts, self.prompts.system or ""
        if self.method == "mcts":
            known, needed = ["cause", "effect", "path"], ["effect", "path"]
        else:
            known = needed = ["cause", "effect"]
            if prompts.retry or prompts.guidance or any(example.path for example in prompts.examples or ()):
                raise ValueError(
                    'prompts.retry, prompts.guidance and an example\'s path apply only to method = "mcts". '
                    "Remove them, or change the method"
                )
        needed = [name for name in needed if name not in PLACEHOLDER.findall(system)]
        _check_template("system", system, known, [])
        _check_template("user", prompts.user, known, needed)
        _check_template("retry", prompts.retry, [*known, "avoid"], needed)
        return self


def _check_template(key: str, template: str | None, known: list[str], needed: list[str]) -> None:
    if template is None:
        return
    used = PLACEHOLDER.findall(template)
    if unknown := [name for name in used if name not in known]:
        choices = ", ".join(f"{{{name}}}" for name in known)
        raise ValueError(f"prompts.{key} has the unknown placeholder {{{unknown[0]}}}. Use {choices}")
    if missing := [name for name in needed if name not in used]:
        raise ValueError(f"prompts.{key} never tells the model the {missing[0]}. Add {{{missing[0]}}} to it")
