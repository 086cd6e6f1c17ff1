"""What each method asks a model. The constant part comes first, so that back ends can cache it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...data_contracts.choices import Method
from ...data_contracts.experiment.methods import PLACEHOLDER, Example, MethodSettings
from ..llm import Message, Request
from .graph import Pair

END_MARKER = "end of chain:"


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    examples: tuple[Example, ...]
    retry: str = ""
    guidance: str = ""

    def messages(self, pair: Pair, path: Sequence[str] = (), avoid: Sequence[str] = ()) -> tuple[Message, ...]:
        """The conversation that asks about `pair`; `path` and `avoid` are for a step of MCTS."""
        turns = [Message("system", self._fill(self.system, pair, path))] if self.system else []
        for example in self.examples:
            question = self._fill(self.user, Pair(example.cause, example.effect), example.path)
            turns += [Message("user", question), Message("assistant", example.reply)]
        return (*turns, Message("user", self._fill(self.retry if avoid else self.user, pair, path, avoid)))

    def _fill(self, template: str, pair: Pair, path: Sequence[str], avoid: Sequence[str] = ()) -> str:
        values = {
            "cause": pair.cause,
            "effect": pair.effect,
            "path": " ".join(f"{event}; {self.guidance}" for event in (pair.cause, *path)),
            "avoid": "; ".join(avoid),
        }
        # One pass, so that braces inside an event stay text.
        return PLACEHOLDER.sub(lambda found: values[found[1]], template)


# Small models answer usefully only after worked turns. These stay clear of climate, the usual subject.
_DEFAULTS: dict[Method, Prompt] = {
    "end_to_end": Prompt(
        system=(
            "Draw the full causal graph from the cause to the effect, one link a line. "
            "Events are short noun phrases. Every path ends at the effect, with no cycles."
        ),
        user="Cause: {cause}\nEffect: {effect}",
        examples=(
            Example(
                cause="port strike",
                effect="higher prices",
                reply=(
                    "port strike -> delayed cargo\ndelayed cargo -> idle factories\n"
                    "idle factories -> fewer goods\nfewer goods -> empty shelves\n"
                    "empty shelves -> higher prices\ndelayed cargo -> storage fees\n"
                    "storage fees -> higher prices"
                ),
            ),
            Example(
                cause="night shifts",
                effect="road accidents",
                reply=(
                    "night shifts -> fatigue\nfatigue -> road accidents\n"
                    "night shifts -> driving in the dark\n"
                    "driving in the dark -> unseen hazards\nunseen hazards -> road accidents"
                ),
            ),
        ),
    ),
    "chains": Prompt(
        system=(
            "List every distinct causal chain from the cause to the effect. Each event is a short noun "
            "phrase and directly causes the next. Put <step> between events and <chain> between chains."
        ),
        user="Cause: {cause}\nEffect: {effect}",
        examples=(
            Example(
                cause="port strike",
                effect="higher prices",
                reply=(
                    "port strike <step> delayed cargo <step> empty shelves <step> higher prices <chain> "
                    "port strike <step> costly air freight <step> higher prices"
                ),
            ),
            Example(
                cause="night shifts",
                effect="road accidents",
                reply=(
                    "night shifts <step> lack of sleep <step> slow reactions <step> road accidents <chain> "
                    "night shifts <step> driving in the dark <step> unseen hazards <step> road accidents"
                ),
            ),
        ),
    ),
    "mcts": Prompt(
        system=(
            "Continue the causal chain towards the effect. Reply with the next event only, as a short noun "
            f'phrase. If the effect comes next, reply "{END_MARKER}" and the effect.'
        ),
        user="Effect: {effect}\n{path}",
        retry="Effect: {effect}\nName a new event in between, other than: {avoid}\n{path}",
        guidance="this leads to",
        examples=(
            Example(cause="port strike", effect="higher prices", reply="delayed cargo"),
            Example(
                cause="port strike",
                effect="higher prices",
                path=("delayed cargo", "empty shelves"),
                reply=f"{END_MARKER} higher prices",
            ),
            Example(cause="night shifts", effect="road accidents", reply="lack of sleep"),
            Example(cause="night shifts", effect="road accidents", path=("lack of sleep",), reply="slow reactions"),
            Example(
                cause="night shifts",
                effect="road accidents",
                path=("lack of sleep", "slow reactions"),
                reply=f"{END_MARKER} road accidents",
            ),
        ),
    ),
}


def resolve(settings: MethodSettings) -> Prompt:
    """The method's prompt, with the experiment's replacements."""
    return replace(_DEFAULTS[settings.method], **{k: v for k, v in settings.prompts if v is not None})


def request_seed(seed: int, pair: Pair, *position: int | str) -> int:
    """A seed for one draw. It depends on the draw's place in the method and never on scheduling."""
    digest = hashlib.sha256(json.dumps([seed, pair.cause, pair.effect, *position]).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1  # some servers take only a signed 32-bit seed


def single_pass_request(pair: Pair, settings: MethodSettings, seed: int) -> Request:
    return Request(
        resolve(settings).messages(pair),
        request_seed(seed, pair),
        settings.temperature,
        settings.top_p,
        settings.max_tokens,
        settings.stop,
    )
