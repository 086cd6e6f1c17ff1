"""A causal language model that runs packed spans, and the checks that it can."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import psutil
import torch
from torch import Tensor, nn
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, AutoConfig, AutoModelForCausalLM

from ....models.hardware import best_device, fast_dtype
from .attention import ATTENTION, Pack, Pool, Span

_CPU_CACHE_BYTES = 4 * 2**30
_CPU_CACHE_TOKENS = 16_384
_GPU_CACHE_TOKENS = 131_072


class Network:
    """Raises NotImplementedError, with the reason, for a model that it cannot run correctly."""

    def __init__(self, folder: Path) -> None:
        self.device = best_device()
        self._model: Any = _load(folder, self.device)
        config = self._model.config.get_text_config()

        self._pool = probe = Pool(capacity=1)
        self.vocabulary_size = self.logits([Span(tokens=[0], path=[0])]).shape[1]
        if len(probe.layers) != config.num_hidden_layers:
            raise NotImplementedError("not all of its layers are attention layers")

        self.capacity = _capacity(self.device, probe.bytes_per_slot)
        self.context = min(self.capacity, *_context_limits(config, probe))
        self._pool = Pool(self.capacity)

        ends = self._model.generation_config.eos_token_id
        self.end_tokens: frozenset[int] = frozenset([ends] if isinstance(ends, int) else ends or ())

    @torch.inference_mode()
    def logits(self, spans: Sequence[Span]) -> Tensor:
        """Fills the spans' slots, and scores the token after each span: [spans, vocabulary]."""
        tokens = [token for span in spans for token in span.tokens]
        positions = [position for span in spans for position in span.positions]
        ends = [end - 1 for end in accumulate(len(span.tokens) for span in spans)]
        output = self._model(
            input_ids=torch.tensor([tokens], device=self.device),
            position_ids=torch.tensor([positions], device=self.device),
            logits_to_keep=torch.tensor(ends, device=self.device),
            use_cache=False,
            pack=Pack(spans, self._pool, self.device),
        )
        return output.logits[0].to(torch.float32, copy=True)

    def close(self) -> None:
        """Lets go of the memory, whoever still refers to this object."""
        self._model = None
        self._pool.layers.clear()


def _load(folder: Path, device: torch.device) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    architecture: Any = MODEL_FOR_CAUSAL_LM_MAPPING.get(type(config), None)
    if architecture is None or config.is_encoder_decoder:
        raise NotImplementedError(f"{config.model_type} is not a causal language model")
    layers = set(getattr(config.get_text_config(), "layer_types", None) or ())
    if not architecture.is_backend_compatible() or layers - {"full_attention", "sliding_attention"}:
        raise NotImplementedError(f"{config.model_type} has layers other than plain causal attention")

    dtype = fast_dtype(device)
    _check_fit(config, device, dtype)
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, attn_implementation=ATTENTION, trust_remote_code=False, output_loading_info=True
    )
    model, report = loaded
    if missing := sorted(report["missing_keys"]):
        raise NotImplementedError(f"it lacks weights that generation needs, such as {missing[0]}")
    if device.type == "cpu" and torch.backends.mkldnn.is_available() and _can_block(dtype):
        _block_weights(model)
    return model.to(device)


def _check_fit(config: Any, device: torch.device, dtype: torch.dtype) -> None:
    """Running out of main memory would end the whole process, with no message."""
    with torch.device("meta"):
        outline = AutoModelForCausalLM.from_config(config, trust_remote_code=False)
    needed = outline.num_parameters() * dtype.itemsize
    memory = psutil.virtual_memory().total if device.type == "cpu" else torch.cuda.mem_get_info(device)[1]
    if needed > memory:
        raise NotImplementedError(
            f"its weights need {needed / 1e9:,.0f} GB, and the {device.type} has {memory / 1e9:,.0f} GB"
        )


def _capacity(device: torch.device, bytes_per_token: int) -> int:
    if device.type == "cpu":
        return min(_CPU_CACHE_TOKENS, _CPU_CACHE_BYTES // bytes_per_token)
    free, _ = torch.cuda.mem_get_info(device)
    return min(_GPU_CACHE_TOKENS, free // 3 // bytes_per_token)


def _context_limits(config: Any, probe: Pool) -> list[int]:
    limits = [getattr(config, "max_position_embeddings", _GPU_CACHE_TOKENS)]
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        # Past this length the frequencies change, for every sequence in the pass.
        limits.append(rope["original_max_position_embeddings"])
    window = getattr(config, "sliding_window", None)
    if window and probe.windows == {None} and "full_attention" not in getattr(config, "layer_types", ()):
        # The model applies its window through its own mask, which packed attention does not use.
        limits.append(window)
    return limits


class _BlockedLinear(nn.Module):
    """A linear layer whose weights are laid out for oneDNN once, and not anew in each product.

    That saves a third to a half of a product with 4 to 32 rows, which is what a decoding step has.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 16)
        self.bias = linear.bias

    def forward(self, rows: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")


def _can_block(dtype: torch.dtype) -> bool:
    return dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()


def _block_weights(model: nn.Module) -> None:
    # By name, so that each old layer is freed before the next is copied.
    for name in [name for name, module in model.named_modules() if type(module) is nn.Linear]:
        linear: Any = model.get_submodule(name)
        model.set_submodule(name, _BlockedLinear(linear))
