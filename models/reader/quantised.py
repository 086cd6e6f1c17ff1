"""Runs the encoder's layers in 8-bit integers, on ONNX Runtime.

Each piece's vector is quantised with a scale of its own. With one scale for a batch, which is the usual way, a post's
reading would depend on the posts beside it.
"""

from itertools import count
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from .network import EPSILON, HEADS, WIDTH, Layer, Layers
from .weights import quantise

_RUNTIMES_OWN = ("MultiHeadAttention", "BiasGelu", "MatMulIntegerToFloat")
_DOMAIN = "com.microsoft"


class QuantisedLayers:
    def __init__(self, layers: Layers) -> None:
        graph, states = _Graph(), "states"
        for layer in layers:
            states = graph.layer(layer, states)  # pyright: ignore[reportArgumentType]
        options = onnxruntime.SessionOptions()
        # The reader gives each core a batch of its own.
        options.intra_op_num_threads = 1
        # An x86 processor without VNNI would overflow in 16 bits. The cure halves the speed of any other.
        if not any(torch.cpu.get_capabilities().get(name) for name in ("avx512_vnni", "avx_vnni")):
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(graph.model(states), options, ["CPUExecutionProvider"])

    def __call__(self, states: Tensor, lengths: Tensor) -> Tensor:
        [output] = self._session.run(None, {"states": states.numpy(), "lengths": lengths.int().numpy()})
        return torch.from_numpy(output)


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = map("value{}".format, count())
        self._step, self._zero = self._constant(np.float32(1 / 127)), self._constant(np.uint8(128))
        self._least = self._constant(np.float32(EPSILON))

    def layer(self, layer: Layer, states: str) -> str:
        parts = self._products(states, *layer.attend.weight.chunk(3))
        bias = self._constant(layer.attend.bias)
        attended = self._node("MultiHeadAttention", *parts, bias, "lengths", num_heads=HEADS)
        states = self._added(states, attended, layer.mix, layer.first_norm)
        wide = self._node("BiasGelu", *self._products(states, layer.widen.weight), self._constant(layer.widen.bias))
        return self._added(states, wide, layer.narrow, layer.second_norm)

    def model(self, output: str) -> bytes:
        states, result = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["B", "T", WIDTH]) for name in ("states", output)
        )
        lengths = helper.make_tensor_value_info("lengths", TensorProto.INT32, ["B"])
        graph = helper.make_graph(self._nodes, "layers", [states, lengths], [result], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

    def _added(self, states: str, inner: str, linear: nn.Linear, norm: nn.LayerNorm) -> str:
        """The norm is spelt out: the runtime's fused one took over a quarter of all the time."""
        node, constant = self._node, self._constant
        total = node("Add", node("Add", *self._products(inner, linear.weight), constant(linear.bias)), states)
        centred = node("Sub", total, node("ReduceMean", total, axes=[-1]))
        variance = node("Add", node("ReduceMean", node("Mul", centred, centred), axes=[-1]), self._least)
        scaled = node("Mul", centred, node("Reciprocal", node("Sqrt", variance)))
        return node("Add", node("Mul", scaled, constant(norm.weight)), constant(norm.bias))

    def _products(self, states: str, *weights: Tensor) -> list[str]:
        node = self._node
        largest = node("Add", node("ReduceMax", node("Abs", states), axes=[-1]), self._least)
        integers = node("QuantizeLinear", node("Mul", states, node("Reciprocal", largest)), self._step, self._zero)
        products = []
        for weight, scales in (quantise(weight.detach()) for weight in weights):
            inputs = integers, self._constant(weight.T), self._step, self._constant(scales), self._zero
            products.append(node("Mul", node("MatMulIntegerToFloat", *inputs), largest))
        return products

    def _constant(self, value: Tensor | np.generic) -> str:
        array = value.detach().contiguous().numpy() if isinstance(value, Tensor) else np.array(value)
        self._constants.append(numpy_helper.from_array(array, next(self._names)))
        return self._constants[-1].name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        domain = _DOMAIN if operator in _RUNTIMES_OWN else ""
        self._nodes.append(helper.make_node(operator, inputs, [next(self._names)], domain=domain, **attributes))
        return self._nodes[-1].output[0]
