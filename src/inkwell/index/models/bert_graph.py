"""Builds the ONNX graph of a BERT-family encoder from its weights.

The graph takes one text's token vectors and gives the text's vector. The table of token vectors stays in the
weights file: it is nine tenths of a multilingual model, and a text needs a few rows of it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from inkwell.index.models.files import UnusableModel
from inkwell.index.models.tensors import Tensor

# On x86 without VNNI, pairs of 8-bit products overflow the 16 bits in which they are added.
_LARGEST_WEIGHT = 63
_GELU = {"gelu": "none", "gelu_new": "tanh", "gelu_pytorch_tanh": "tanh"}
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")  # which count positions from past the padding token


def build(tensors: Mapping[str, Tensor], settings: Mapping[str, Any], *, quantized: bool) -> bytes:
    graph = _Graph(tensors, settings, quantized)
    states, layers = graph.embeddings(), settings["num_hidden_layers"]
    first_token_only = bool(settings.get("pooling_mode_cls_token"))
    for layer in range(layers):
        # Where the first token stands for the text, the last layer need work out no other.
        wanted = graph.rows(states, 1) if first_token_only and layer == layers - 1 else states
        states = graph.layer(f"encoder.layer.{layer}", states, wanted)
    return graph.finish(graph.op("ReduceMean", states, graph.integers(0), keepdims=0))


class _Graph:
    def __init__(self, tensors: Mapping[str, Tensor], settings: Mapping[str, Any], quantized: bool) -> None:
        self._tensors, self._settings, self._quantized = tensors, settings, quantized
        self._width, self._heads = settings["hidden_size"], settings["num_attention_heads"]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        if settings.get("hidden_act", "gelu") not in _GELU:
            raise UnusableModel(f"its activation {settings['hidden_act']} is not supported")

    def embeddings(self) -> str:
        skipped = (
            self._settings.get("pad_token_id", 1) + 1 if self._settings["model_type"] in _ROBERTAS else 0
        )
        places = self._weights("embeddings.position_embeddings.weight")[skipped:]
        places += self._weights("embeddings.token_type_embeddings.weight")[0]
        count = self.op("Shape", "tokens", end=1)
        in_use = self.op("Slice", self._constant(places), self.integers(0), count)
        return self._normed("embeddings.LayerNorm", "tokens", in_use)

    def layer(self, name: str, states: str, wanted: str) -> str:
        queries = self._by_head(self._dense(f"{name}.attention.self.query", wanted), [1, 0, 2])
        keys = self._by_head(self._dense(f"{name}.attention.self.key", states), [1, 2, 0])
        values = self._by_head(self._dense(f"{name}.attention.self.value", states), [1, 0, 2])
        scale = self._constant(np.array((self._width / self._heads) ** -0.5, np.float32))
        attention = self.op("Softmax", self.op("Mul", self.op("MatMul", queries, keys), scale))
        mixed = self.op("Transpose", self.op("MatMul", attention, values), perm=[1, 0, 2])
        mixed = self._dense(f"{name}.attention.output.dense", self.op("Reshape", mixed, self.integers(0, -1)))
        attended = self._normed(f"{name}.attention.output.LayerNorm", wanted, mixed)
        wide = self._dense(f"{name}.intermediate.dense", attended)
        wide = self.op("Gelu", wide, approximate=_GELU[self._settings.get("hidden_act", "gelu")])
        return self._normed(f"{name}.output.LayerNorm", attended, self._dense(f"{name}.output.dense", wide))

    def rows(self, states: str, count: int) -> str:
        return self.op("Slice", states, self.integers(0), self.integers(count))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def integers(self, *numbers: int) -> str:
        return self._constant(np.array(numbers, np.int64))

    def finish(self, output: str) -> bytes:
        tokens = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["count", self._width])
        vector = helper.make_tensor_value_info(output, TensorProto.FLOAT, [self._width])
        graph = helper.make_graph(self._nodes, "encoder", [tokens], [vector], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())

    def _dense(self, name: str, states: str) -> str:
        weights, bias = self._weights(f"{name}.weight").T, self._constant(self._weights(f"{name}.bias"))
        if not self._quantized:
            return self.op("Add", self.op("MatMul", states, self._constant(weights)), bias)
        steps = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        whole = self._constant(np.rint(weights / steps).astype(np.int8))
        return self.op(
            "DynamicQuantizeMatMul", states, whole, self._constant(steps), "", bias, domain="com.microsoft"
        )

    def _normed(self, name: str, one: str, other: str) -> str:
        gain, bias = (self._constant(self._weights(f"{name}.{part}")) for part in ("weight", "bias"))
        epsilon = float(self._settings.get("layer_norm_eps", 1e-12))
        return self.op("LayerNormalization", self.op("Add", one, other), gain, bias, epsilon=epsilon)

    def _by_head(self, states: str, order: list[int]) -> str:
        return self.op("Transpose", self.op("Reshape", states, self.integers(0, self._heads, -1)), perm=order)

    def _weights(self, name: str) -> NDArray[np.float32]:
        if name not in self._tensors:
            raise UnusableModel(f"its weights lack {name}")
        return self._tensors[name].floats()

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name
