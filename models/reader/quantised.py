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

_FUSED = "com.microsoft"
_BLOCK = 128
_IN_INT8 = 4


class QuantisedLayers:
    def __init__(self, layers: Layers) -> None:
        graph, states = _Graph(), "states"
        for layer in layers:
            states = graph.layer(layer, states)  # pyright: ignore[reportArgumentType]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Torch needs the cores between two calls.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(graph.model(states), options, ["CPUExecutionProvider"])

    def __call__(self, states: Tensor, lengths: Tensor) -> Tensor:
        [output] = self._session.run(None, {"states": states.numpy(), "lengths": lengths.int().numpy()})
        return torch.from_numpy(output)


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = map("value{}".format, count())

    def layer(self, layer: Layer, states: str) -> str:
        weight, bias = layer.attend.weight.chunk(3), layer.attend.bias
        parts = [self._product(states, part) for part in weight]
        attended = self._node("MultiHeadAttention", *parts, self._constant(bias), "lengths", num_heads=HEADS)
        states = self._added(states, attended, layer.mix, layer.first_norm)
        wide = self._node("BiasGelu", self._product(states, layer.widen.weight), self._constant(layer.widen.bias))
        return self._added(states, wide, layer.narrow, layer.second_norm)

    def model(self, output: str) -> bytes:
        states, result = (
            helper.make_tensor_value_info(n, TensorProto.FLOAT, ["B", "T", WIDTH]) for n in ("states", output)
        )
        lengths = helper.make_tensor_value_info("lengths", TensorProto.INT32, ["B"])
        graph = helper.make_graph(self._nodes, "layers", [states, lengths], [result], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

    def _added(self, states: str, inner: str, linear: nn.Linear, norm: nn.LayerNorm) -> str:
        constants = map(self._constant, (norm.weight, norm.bias, linear.bias))
        product = self._product(inner, linear.weight)
        return self._node("SkipLayerNormalization", product, states, *constants, epsilon=EPSILON)

    def _product(self, states: str, weight: Tensor) -> str:
        (outputs, inputs), (integers, scales) = weight.shape, quantise(weight.detach())
        blocks = (integers.int() + 128).to(torch.uint8).view(outputs, -1, _BLOCK)
        constants = map(self._constant, (blocks, scales[:, None].expand(blocks.shape[:2])))
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self._node("MatMulNBits", states, *constants, **shape, accuracy_level=_IN_INT8)

    def _constant(self, value: Tensor) -> str:
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value.detach()), next(self._names)))
        return self._constants[-1].name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [next(self._names)], domain=_FUSED, **attributes))
        return self._nodes[-1].output[0]
