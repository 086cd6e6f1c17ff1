"""The `[models.NAME]` section: where a model's answers come from."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from .section import Files, Names, Section, folder_or_id

Kind = Literal["recorded", "server", "vllm", "embedded"]

_SERVED_KEYS = {
    "name",
    "revision",
    "max_concurrency",
    "timeout_seconds",
    "retries",
    "omit",
    "extra",
    "fold_system_prompt",
    "tokenizer",
}
_KINDS: dict[Kind, tuple[str, set[str]]] = {
    "recorded": ("a model with `chains`", {"chains", "name", "revision"}),
    "server": ("a model with a `url`", {"url", "api_key_env", "requests_per_minute", *_SERVED_KEYS}),
    "vllm": ('a model with `serve = "vllm"`', {"serve", "gpus", "vllm_args", "vllm_version", *_SERVED_KEYS}),
    "embedded": ("an embedded model", {"name", "revision"}),
}
# What switches off the sampling settings that vLLM would otherwise take from each model's own config.
VLLM_SAMPLING = {"top_k": -1, "min_p": 0, "repetition_penalty": 1}
VLLM_VERSION_FORM = r"^\d+\.\d+\.\d+(\.post\d+)?$"
OPTIONAL_FIELDS = (
    "temperature",
    "top_p",
    "seed",
    "max_tokens",
    "stop",
    "logit_bias",
    "response_format",
    *VLLM_SAMPLING,
)
_OWN_FIELDS = ("model", "messages", "stream", "n", "logit_bias")
_SECRET_NAME = re.compile(
    r"(api|access|auth|bearer|hf)[-_]?(key|token)$|^(key|token)$|secret|password|authorization", re.IGNORECASE
)
_OWN_VLLM_FLAGS = {
    **dict.fromkeys(("--host", "--port", "--uds", "--api-key"), "Knockon sets it"),
    **dict.fromkeys(("--model", "--served-model-name"), "use the `name` key"),
    "--revision": "use the `revision` key",
    "--config": "a change to that file could not be seen, so list its arguments here",
    "--hf-token": "it would be stored, so set HF_TOKEN in the workers' environment",
}


def vllm_flag(argument: str) -> str | None:
    """The option that an argument names, spelled one way; None for a value."""
    return argument.partition("=")[0].replace("_", "-") if re.match(r"--?[A-Za-z]", argument) else None


def _nested_keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nested_keys(item)


class ModelSpec(Section):
    """A local folder, as `name` or `tokenizer`, is an absolute path once validated."""

    model_config = ConfigDict(hide_input_in_errors=True, str_strip_whitespace=True, allow_inf_nan=False)

    # `url` comes first because it decides whether `name` may be a folder.
    url: str | None = Field(
        default=None, description="A server's API. A bare host gets `/v1`. It cannot hold a password or a query."
    )
    name: str | None = Field(
        default=None,
        min_length=1,
        description="A Hugging Face id or a folder; with `url`, the server's name for the model.",
    )
    revision: str | None = Field(
        default=None,
        min_length=1,
        coerce_numbers_to_str=True,
        description="A branch, tag or commit. With `url`, any label: change it when the weights change.",
    )

    api_key_env: str | None = Field(
        default=None, description="With `url`: the variable that holds the key, on every worker. No other key is sent."
    )
    max_concurrency: int = Field(
        default=32,
        ge=1,
        le=4096,
        description="Served: requests in flight, across all workers. Give a little over the server's slots.",
    )
    requests_per_minute: float | None = Field(
        default=None, gt=0, description="With `url`: requests are spaced evenly, across all workers."
    )
    timeout_seconds: float = Field(default=600, gt=0, description="Served: for one attempt.")
    retries: int = Field(default=5, ge=0, le=100, description="Served: further attempts after a passing fault.")
    omit: Names = Field(default=(), description="Served: fields to leave out of each request.")
    extra: dict[str, Any] = Field(
        default_factory=dict,
        description="Served: fields to add or replace. They are stored, so they cannot hold secrets.",
    )
    fold_system_prompt: bool = Field(
        default=False, description="Served: puts the system prompt at the start of the first user message."
    )
    tokenizer: str | None = Field(
        default=None, min_length=1, description="Served, for bans: a Hugging Face id, a folder, or a tiktoken encoding."
    )

    serve: Literal["vllm"] | None = Field(default=None, description="Has the workers start vLLM.")
    gpus: int = Field(
        default=1,
        ge=0,
        description="vLLM: also the tensor-parallel size, unless `vllm_args` sets one. 0 is for a CPU build.",
    )
    vllm_version: str | None = Field(
        default=None, pattern=VLLM_VERSION_FORM, description="vLLM: the installed version to use, such as 0.36.0."
    )
    vllm_args: tuple[str, ...] = Field(
        default=(), description="vLLM: further options for `vllm serve`, as a list or one string."
    )

    chains: dict[str, Files] = Field(
        default_factory=dict, description="A file of recorded chains for each set of pairs. Nothing is generated."
    )

    @property
    def kind(self) -> Kind:
        if self.chains:
            return "recorded"
        if self.url:
            return "server"
        return "vllm" if self.serve else "embedded"

    @property
    def base_url(self) -> str:
        """The root of the API, whether `url` gave that, the bare host or the whole chat endpoint."""
        url = (self.url or "").rstrip("/")
        return url.removesuffix("/chat/completions") if urlsplit(url).path else f"{url}/v1"

    @property
    def server(self) -> str | None:
        """The host and port: models that have them in common share one bound on concurrency."""
        return urlsplit(self.url).netloc.lower().replace("localhost", "127.0.0.1") if self.url else None

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", url):
            raise ValueError('give the whole address, such as "http://localhost:8000/v1"')
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(
                "the address is stored with each run, so it cannot hold a user, a password or a query. "
                "Put the key in an environment variable, and name that with `api_key_env`"
            )
        if parts.port == 0:  # reading the port also refuses one that is no number
            raise ValueError("give the port on which the server listens")
        return url

    @field_validator("name")
    @classmethod
    def _resolve_name(cls, name: str | None, info: ValidationInfo) -> str | None:
        # A server's name for its model may look like a path, and a refused `url` is absent from the data.
        is_local = info.data.get("url", "refused") is None
        return folder_or_id(name, info) if name and is_local else name

    @field_validator("tokenizer")
    @classmethod
    def _resolve_tokenizer(cls, name: str | None, info: ValidationInfo) -> str | None:
        return name and folder_or_id(name, info)

    @field_validator("api_key_env")
    @classmethod
    def _check_variable(cls, name: str | None) -> str | None:
        # Some providers' keys would be valid names: they are long, and not in capitals.
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[A-Za-z_]\w{0,27}", name, re.ASCII):
            raise ValueError('give the name of an environment variable, such as "MY_API_KEY", never the key')
        return name

    @field_validator("omit")
    @classmethod
    def _check_omit(cls, fields: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [field for field in fields if field not in OPTIONAL_FIELDS]:
            raise ValueError(f"{unknown[0]!r} cannot be left out. Choose from {', '.join(OPTIONAL_FIELDS)}")
        return tuple(sorted(set(fields)))

    @field_validator("extra")
    @classmethod
    def _check_extra(cls, extra: dict[str, Any]) -> dict[str, Any]:
        if own := [field for field in _OWN_FIELDS if field in extra]:
            raise ValueError(f"Knockon sets `{own[0]}` itself. Remove it")
        if secrets := [key for key in _nested_keys(extra) if _SECRET_NAME.search(key)]:
            raise ValueError(
                f"`{secrets[0]}` looks like a secret, and `extra` is stored with each run. "
                "Put the key in an environment variable, and name that with `api_key_env`"
            )
        try:
            json.dumps(extra, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError("JSON has no dates, nan or inf. Put such values in quotes") from None
        return extra

    @field_validator("vllm_args", mode="before")
    @classmethod
    def _split_vllm_args(cls, value: Any) -> Any:
        """Takes a command line, a list of words, or a list of options each with its value."""
        if isinstance(value, str):
            return shlex.split(value)
        if not isinstance(value, list | tuple):
            return value
        words = []
        for item in value:
            word = item if isinstance(item, str) else json.dumps(item, default=str)
            words += shlex.split(word) if re.match(r"--?[A-Za-z][\w.-]*\s", word) else [word]
        return words

    @field_validator("vllm_args")
    @classmethod
    def _check_vllm_args(cls, arguments: tuple[str, ...]) -> tuple[str, ...]:
        if arguments and not vllm_flag(arguments[0]):
            raise ValueError('give options only, such as ["--max-model-len", "8192"]')
        for flag in map(vllm_flag, arguments):
            if flag in _OWN_VLLM_FLAGS:
                raise ValueError(f"remove {flag}: {_OWN_VLLM_FLAGS[flag]}")
        return arguments

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        this_kind, allowed = _KINDS[self.kind]
        for key, field in type(self).model_fields.items():
            if key not in allowed and getattr(self, key) != field.get_default(call_default_factory=True):
                homes = " or ".join(kind for kind, keys in _KINDS.values() if key in keys)
                raise ValueError(f"`{key}` belongs to {homes}, and this is {this_kind}. Remove one or the other")
        if self.name is None and not self.chains:
            raise ValueError("give `name`, the model's id, or `chains`, files of recorded chains")
        if both := sorted(set(self.omit) & set(self.extra)):
            raise ValueError(f"`{both[0]}` is in both `omit` and `extra`. Keep it in one")
        return self
