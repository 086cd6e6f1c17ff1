"""The embedded back end with a real tokenizer and chat template, and a script in place of the network."""

import asyncio
from types import SimpleNamespace

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from knockon.adapters.llm.embedded.backend import _Embedded
from knockon.adapters.llm.embedded.chat import Chat
from knockon.models.reasoning import without_reasoning
from tests.fakes.access import question
from tests.models.test_reasoning import MARKS

pytestmark = pytest.mark.slow
SPECIAL = ["<pad>", "[THINK]", "[/THINK]", "<|channel|>", "<|message|>", "<|start|>", "<|end|>"]


@pytest.mark.parametrize(("opening", "closing"), MARKS)
def test_reasoning_stays_marked_and_meets_no_stop_string(tmp_path, opening, closing):
    letters = Tokenizer(models.BPE({c: n for n, c in enumerate(pre_tokenizers.ByteLevel.alphabet())}, []))
    letters.pre_tokenizer, letters.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    letters.add_special_tokens(SPECIAL)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=letters, eos_token="</s>")
    tokenizer.chat_template = "{{ messages[-1].content }} Answer:" + ("" if opening else "<think>\n\n")
    tokenizer.save_pretrained(tmp_path)
    script = iter(())

    def submit(row):
        while not row.ending.done():
            row.advance(torch.nn.functional.one_hot(torch.tensor(next(script)), len(tokenizer)).float())

    network = SimpleNamespace(end_tokens=(), context=999, vocabulary_size=len(tokenizer))
    model = _Embedded("tiny", Chat(tmp_path), network, SimpleNamespace(submit=submit))
    for max_tokens, answer, finish_reason in ((500, "mud", "stop"), (40, "", "length")):
        script = iter(tokenizer.encode(f"{opening}moons # {'and tides ' * 4}{closing}mud<pad># silt</s>"))
        reply = asyncio.run(model.complete(question(temperature=0, stop=("#",), max_tokens=max_tokens)))
        assert (without_reasoning(reply.text).strip(), reply.finish_reason) == (answer, finish_reason)
