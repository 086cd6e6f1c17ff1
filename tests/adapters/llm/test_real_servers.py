"""Against the real programs. docs/models.md says how to install them and run these."""

import asyncio
import json
import os
import shutil
import subprocess
import time
import urllib.request
from contextlib import aclosing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from tokenizers import Tokenizer

from knockon.adapters.hub.models import download, resolve_revision
from knockon.adapters.llm.backend import CallFailed, ModelUnavailable
from knockon.adapters.llm.bans import banned_ids
from knockon.adapters.llm.identity import CAPACITY_FLAGS, ModelIdentity
from knockon.adapters.llm.served.backend import MOST_BANS, PROBE
from knockon.adapters.llm.served.dialect import Dialect, is_too_long
from knockon.adapters.llm.served.sender import Sender
from knockon.adapters.llm.served.tokens import find_tokenizer
from knockon.adapters.llm.vllm.arguments import serve_arguments
from knockon.adapters.llm.vllm.installation import find_vllm
from knockon.adapters.tether import Tethered, free_port
from knockon.data_contracts.experiment.models import ModelSpec
from knockon.models.llm import Message, Request
from tests.fakes.access import ask, question, served

pytestmark = pytest.mark.opt_in

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WITHOUT_GPU = {"VLLM_TARGET_DEVICE": "cpu", "VLLM_HOST_IP": "127.0.0.1", "VLLM_NO_USAGE_STATS": "1"}
SCHEMA = json.dumps(
    {
        "type": "object",
        "properties": {"city": {"enum": ["Paris", "Rome"]}},
        "required": ["city"],
        "additionalProperties": False,
    }
)
CAPITAL = Request((Message("user", "What is the capital of France?"),), 1, temperature=0, max_tokens=24)
PARSE = """
import json, sys
from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.utils.argparse_utils import FlexibleArgumentParser
parser, command = FlexibleArgumentParser(), ServeSubcommand()
serve = command.subparser_init(parser.add_subparsers(dest="subparser"))
arguments = parser.parse_args()
command.validate(arguments)
print(json.dumps({**vars(arguments), "flags": list(serve._option_string_actions)}, default=str))
"""


@pytest.fixture
def vllm():
    try:
        return find_vllm()
    except ModelUnavailable as missing:
        pytest.skip(str(missing))


@pytest.fixture(scope="module")
def folder():
    return download(MODEL, resolve_revision(MODEL))


@contextmanager
def listening(command, log_path, env=None):
    port = free_port()
    root = f"http://127.0.0.1:{port}"
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with log_path.open("wb") as log, Tethered(command, log, {**os.environ, **(env or {})}) as program:
        deadline = time.monotonic() + 900
        while True:
            assert program.is_running, log_path.read_text()[-3000:]
            assert time.monotonic() < deadline
            with suppress(OSError), urllib.request.urlopen(f"{root}/health"):
                break
            time.sleep(0.5)
        yield root


def check_generation(access, store):
    requests = [CAPITAL, replace(CAPITAL, banned=("Paris",)), replace(CAPITAL, json_schema=SCHEMA)]
    plain, banned, structured = ask(access, store, requests)
    assert "Paris" in plain.text
    assert banned.bans_applied
    assert banned.text != plain.text
    assert json.loads(structured.text)["city"] in ("Paris", "Rome")
    cut, too_long = ask(access, store, [replace(CAPITAL, max_tokens=2), question("word " * 5000)])
    assert cut.finish_reason == "length"
    assert isinstance(too_long, CallFailed)


def test_vllm_parser_accepts_the_arguments(vllm):
    spec = ModelSpec(name=MODEL, serve="vllm", gpus=2, vllm_args="--max_model_len=4096 --enforce-eager")
    arguments = serve_arguments(spec, ModelIdentity(MODEL, "c0" * 20, "{}"), Path("/a/vllm.sock"))
    command = [Path(vllm).with_name("python"), "-c", PARSE, "serve", *arguments]
    output = subprocess.check_output(command, env={**os.environ, **WITHOUT_GPU}, text=True)
    parsed = json.loads(output.splitlines()[-1])
    expected = {
        "model_tag": MODEL,
        "served_model_name": [MODEL],
        "uds": "/a/vllm.sock",
        "generation_config": "vllm",
        "revision": "c0" * 20,
        "tensor_parallel_size": 2,
        "max_model_len": 4096,
        "enforce_eager": True,
    }
    assert {name: parsed[name] for name in expected} == expected
    assert "disable_any_whitespace=True" in parsed["structured_outputs_config"]
    assert CAPACITY_FLAGS - set(parsed["flags"]) == set()


def test_vllm_front_end_accepts_the_requests(vllm, folder, tmp_path):
    """Without a GPU vLLM cannot generate, but /render validates a request and shows how it was understood."""
    own_ids = Tokenizer.from_file(str(folder / "tokenizer.json"))

    async def check(spec):
        sender = Sender(spec, asyncio.Semaphore())
        async with aclosing(sender.client) as client:
            [listed] = (await sender.wait_until_up()).data
            assert (listed.id, listed.max_model_len, listed.owned_by) == (MODEL, 2048, "vllm")
            dialect, tokenize = Dialect(spec, 2048, is_vllm=True), await find_tokenizer(spec, sender)
            text = " Loss of CO2-rich ice, at 1.5 °C"
            assert await tokenize(text) == own_ids.encode(text, add_special_tokens=False).ids

            async def render(body):
                answer = await client.exchange(f"{spec.base_url}/chat/completions/render", body, 120)
                return json.loads(answer)["sampling_params"] if isinstance(answer, bytes) else answer

            step = question(seed=7, max_tokens=48, stop=("\n\nCause:",), banned=("sea ice",))
            ids = await banned_ids(step, tokenize, MOST_BANS)
            understood = await render(dialect.body(step, ids))
            assert understood["logit_bias"] == {str(token): -100 for token in ids}
            expected = {"temperature": 0.6, "top_p": 0.6, "seed": 7, "max_tokens": 48, "stop": ["\n\nCause:"]}
            assert (understood["top_k"] in (0, -1), understood.get("repetition_penalty", 1)) == (True, 1)
            assert {name: understood[name] for name in expected} == expected
            assert len((await render(dialect.body(PROBE, range(MOST_BANS))))["logit_bias"]) == MOST_BANS
            structured = await render(dialect.body(question(json_schema=SCHEMA), ()))
            assert structured["structured_outputs"]["json"] == json.loads(SCHEMA)
            assert 2000 < structured["max_tokens"] < 2048

            long = question("word " * 1500, max_tokens=1000)
            refusal = await render(body := dialect.body(long, ()))
            assert is_too_long(refusal)
            assert not dialect.learn(refusal, body)
            assert 400 < (await render(dialect.body(long, (), limited=False)))["max_tokens"] < 548
            assert (await render({**body, "model": "other"})).status == 404

    command = [vllm, "launch", "render", MODEL, "--max-model-len", "2048"]
    with listening(command, tmp_path / "log", WITHOUT_GPU) as root:
        asyncio.run(check(ModelSpec(name=MODEL, url=root)))


def test_llama_cpp_generates(folder, store, tmp_path, warned):
    if not (executable := shutil.which("llama-server")):
        pytest.skip("llama-server is not on PATH")
    from tests.adapters.llm.to_gguf import convert

    convert(folder, tmp_path / "model.gguf")
    command = [executable, "--model", str(tmp_path / "model.gguf"), "--alias", "tiny", "--ctx-size", "2048"]
    with listening([*command, "--threads", "1"], tmp_path / "log") as root:
        check_generation(served(root, max_concurrency=2), store)
    assert warned == []
