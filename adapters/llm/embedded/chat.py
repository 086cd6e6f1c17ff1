"""Between messages and tokens, in the way that the model was trained on."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from transformers import AutoTokenizer

from ....models.llm import Message
from ....models.reasoning import is_mark, opening_in
from ..backend import CallFailed

_MARK_TOKENS = 16


class Chat:
    def __init__(self, folder: Path) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self.end_token: int | None = self.tokenizer.eos_token_id
        self.has_template = bool(self.tokenizer.chat_template)
        # A model without a template continues a transcript, and would go on to speak for the user.
        self.stop: tuple[str, ...] = () if self.has_template else ("\nUser:",)
        self._words = lru_cache(maxsize=50_000)(self.tokenizer.encode)
        specials = {id: token.content for id, token in self.tokenizer.added_tokens_decoder.items() if token.special}
        self._unsaid = {id for id, content in specials.items() if not is_mark(content)}

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        if not self.has_template:
            turns = "".join(f"{message.role.title()}: {message.content}\n" for message in messages)
            return self.tokenizer.encode(f"{turns}Assistant:", verbose=False)
        try:
            text = self.tokenizer.apply_chat_template(
                [{"role": message.role, "content": message.content} for message in messages],
                add_generation_prompt=True,
                tokenize=False,
            )
        except TemplateError as error:
            if [message.role for message in messages[:2]] != ["system", "user"]:
                raise CallFailed(f"The model's chat template refuses these messages: {error}") from error
            # Some templates have no system role.
            system, user, *rest = messages
            return self.prompt([Message("user", f"{system.content}\n\n{user.content}"), *rest])
        return self.tokenizer.encode(text, add_special_tokens=False, verbose=False)

    async def tokenize(self, text: str) -> Sequence[int]:
        return self._words(text, add_special_tokens=False)

    def text(self, tokens: Sequence[int]) -> str:
        """Without special tokens, except those that mark reasoning."""
        said = [token for token in tokens if token not in self._unsaid]
        return self.tokenizer.decode(said, clean_up_tokenization_spaces=False)

    def opening(self, prompt: Sequence[int]) -> str:
        """The mark with which the template has begun the model's reasoning, or nothing."""
        return opening_in(self.text(prompt[-_MARK_TOKENS:]))
