import json
import subprocess
import sys
from dataclasses import asdict

import pytest
from pydantic import ValidationError

from knockon.adapters.hub.models import HubUnreachable
from knockon.adapters.llm import identity
from knockon.adapters.llm.backend import ModelUnavailable
from knockon.adapters.llm.identity import ModelIdentity, identify
from knockon.data_contracts.experiment.models import ModelSpec

COMMIT = "c0" * 20
SERVER = {"name": "owner/tiny", "revision": COMMIT, "url": "http://127.0.0.1:8000/v1"}
VLLM = {"name": "owner/tiny", "revision": COMMIT, "serve": "vllm"}


def key(keys, **changes):
    return identify(ModelSpec(**keys | changes), None).key


def test_how_a_model_is_reached_is_no_part_of_it():
    reach = {
        "url": "http://localhost:1",
        "api_key_env": "KEY",
        "max_concurrency": 1,
        "requests_per_minute": 1,
    }
    assert key(SERVER) == key(SERVER, **reach, timeout_seconds=1, retries=0) == key(VLLM)
    assert key(VLLM) == key(VLLM, gpus=4, vllm_args="--gpu_memory_utilization=0.5 --enforce-eager -tp 4")


def test_whatever_changes_answers_is():
    keys = [
        key(SERVER),
        key(SERVER, url=None),
        key(SERVER, name="other"),
        key(SERVER, revision=2),
        key(SERVER, omit="seed"),
        key(SERVER, extra={"top_k": 5}),
        key(SERVER, fold_system_prompt=True),
        key(SERVER, tokenizer="o200k_base"),
        key(VLLM, vllm_args="--dtype half"),
        key(VLLM, vllm_args="--dtype float"),
    ]
    assert len(set(keys)) == len(keys)


def test_the_spelling_of_settings_is_not():
    assert key(SERVER, omit=["seed", "stop"]) == key(SERVER, omit=["stop", "seed"])
    assert (
        key(VLLM, vllm_args="--dtype half --max-model-len 99")
        == key(VLLM, vllm_args=["--max_model_len=99", "--dtype half"])
        == key(VLLM, vllm_args=["--max-model-len", 99, "--dtype", "half"])
    )


def test_an_identity_survives_json():
    made = identify(ModelSpec(**SERVER, extra={"a": [1]}), None)
    assert ModelIdentity(**json.loads(json.dumps(asdict(made)))) == made


def test_a_folder_is_known_by_its_content(tmp_path):
    def key_of(name):
        spec = ModelSpec.model_validate({"name": name}, context={"folder": tmp_path})
        assert ModelSpec.model_validate(spec.model_dump()) == spec
        return identify(spec, None).key

    (tmp_path / "tuned").mkdir()
    (tmp_path / "tuned" / "config.json").write_text("{}")
    before = key_of("tuned")
    (tmp_path / "tuned").rename(tmp_path / "moved")
    assert key_of("./moved") == before
    (tmp_path / "moved" / "config.json").write_text("{ }")
    assert key_of("moved") != before


def test_a_served_model_with_no_revision_is_warned_of(warned):
    key(SERVER)
    assert warned == []
    key(SERVER, revision=None)
    assert "can change it unseen" in warned[0]


def test_an_unreachable_hub_means_the_last_known_revision(monkeypatch, warned):
    def unreachable(*_):
        raise HubUnreachable("no answer")

    monkeypatch.setattr(identity, "resolve_revision", unreachable)
    spec = ModelSpec(name="owner/tiny")
    assert identify(spec, ModelIdentity("owner/tiny", COMMIT, "{}")).revision == COMMIT
    assert COMMIT in warned[0]
    for last_known in (None, ModelIdentity("owner/other", COMMIT, "{}")):
        with pytest.raises(ModelUnavailable, match="no answer"):
            identify(spec, last_known)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "give `name`"),
        ({"name": "./absent"}, "no folder at"),
        ({"name": "a/b", "omit": ["seed"]}, "this is an embedded model"),
        (SERVER | {"serve": "vllm"}, "`serve` belongs to"),
        (SERVER | {"gpus": 2}, "`gpus` belongs to"),
        (VLLM | {"api_key_env": "KEY"}, "belongs to a model with a `url`"),
        (SERVER | {"url": "localhost:8000"}, "the whole address"),
        (SERVER | {"url": "http://localhost:port"}, "Port"),
        (SERVER | {"url": "http://me:hunter2@localhost/v1"}, "api_key_env"),
        (SERVER | {"url": "http://localhost/v1?key=hunter2"}, "api_key_env"),
        (SERVER | {"api_key_env": "sk-hunter2"}, "never the key"),
        (SERVER | {"extra": {"auth": [{"api_key": "hunter2"}]}}, "looks like a secret"),
        (SERVER | {"extra": {"stream": True}}, "sets `stream` itself"),
        (SERVER | {"extra": {"seed": 1}, "omit": "seed"}, "in both"),
        (SERVER | {"omit": ["temprature"]}, "Choose from temperature"),
        (VLLM | {"vllm_args": ["--hf_token=hunter2"]}, "HF_TOKEN"),
        (VLLM | {"vllm_args": "--port 1"}, "Knockon sets it"),
        (VLLM | {"vllm_args": "serve a/b"}, "options only"),
    ],
)
def test_a_wrong_section_gets_its_remedy_and_shows_no_secret(keys, message):
    with pytest.raises(ValidationError, match=message) as refusal:
        ModelSpec(**keys)
    assert "hunter2" not in str(refusal.value)


def test_fields_that_only_look_wrong_pass():
    spec = ModelSpec(**SERVER | {"name": "./model.gguf"}, extra={"max_tokens": 5, "stop_token_ids": [2]})
    assert spec.name == "./model.gguf"


def test_planning_imports_no_client():
    script = (
        "import sys, knockon.adapters.llm.connect, knockon.adapters.llm.vllm;"
        "print(*{'openai', 'aiohttp', 'torch', 'transformers', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
