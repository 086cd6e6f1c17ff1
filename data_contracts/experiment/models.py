"""The `[models.NAME]` section: where a model's answers come from."""

from typing import Any, Literal

from pydantic import Field

from .section import Files, Section


class ModelSpec(Section):
    name: str | None = None
    revision: str | None = None

    url: str | None = None
    api_key_env: str | None = None
    max_concurrency: int = Field(32, ge=1, le=4096)
    requests_per_minute: float | None = Field(None, gt=0)
    timeout_seconds: float = Field(600, gt=0)
    retries: int = Field(5, ge=0, le=100)
    omit: tuple[str, ...] = ()
    extra: dict[str, Any] = {}
    fold_system_prompt: bool = False
    tokenizer: str | None = None

    serve: Literal["vllm"] | None = None
    gpus: int = Field(1, ge=1)
    vllm_args: tuple[str, ...] = ()

    chains: dict[str, Files] = {}

    @property
    def kind(self) -> Literal["recorded", "server", "vllm", "embedded"]:
        if self.chains:
            return "recorded"
        if self.url:
            return "server"
        return "vllm" if self.serve else "embedded"
