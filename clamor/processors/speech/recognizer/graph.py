"""Writes a checkpoint's layers as an ONNX graph with 8-bit weights. Values are [time, width]."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Value = str | Array | float | list[int]
"""The name of a node's output, or a constant."""

_MICROSOFT = {"MatMulIntegerToFloat", "QuickGelu", "Gelu"}
_INLINE_BYTES = 1024
_PAGE = 4096
_ZERO = np.array(128, np.uint8)


class Graph:
    """Large constants go straight to `data`, so the model is never in memory as a whole."""

    def __init__(self, weights: Mapping[str, Callable[[], Array]], data: BinaryIO) -> None:
        self._weights = weights
        self._data = data
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._sizes: dict[str, Array] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._weights

    def __getitem__(self, name: str) -> Array:
        return self._weights[name]().astype(np.float32, copy=False)

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        return self.split(kind, 1, *inputs, **attributes)[0]

    def split(self, kind: str, count: int, *inputs: Value, **attributes: Any) -> list[str]:
        """An operator with `count` outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{kind}{len(self._nodes)}.{n}" for n in range(count)]
        domain = "com.microsoft" if kind in _MICROSOFT else ""
        self._nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def length(self, x: str) -> str:
        return self.op("Shape", x, end=1)

    def count(self, limit: str, step: int = 1) -> str:
        """0, step, and so on below `limit`."""
        return self.op("Range", np.array(0), self.op("Squeeze", limit), np.array(step))

    def bias(self, layer: str) -> Array | None:
        return self[name] if (name := f"{layer}.bias") in self else None

    def linear(self, x: str, layer: str, gain: float = 1) -> str:
        weight, bias = self[f"{layer}.weight"], self.bias(layer)
        return self.product(x, gain * weight, None if bias is None else gain * bias)

    def product(self, x: str, weight: Array, bias: Array | None) -> str:
        """Each frame is scaled by itself, or one with a large value would coarsen all others."""
        weight = weight.reshape(len(weight), -1)
        if x in self._sizes:  # a few features are far larger than the rest, as SmoothQuant found
            evened = np.sqrt((self._sizes[x] + 1e-6) / (np.linalg.norm(weight, axis=0) + 1e-6))
            x, weight = self.op("Mul", x, 1 / evened), weight * evened
        high, low = self.op("ReduceMax", x, [1]), self.op("ReduceMin", x, [1])
        step = self.op("Mul", self.op("Max", high, self.op("Neg", low), 1e-12), 1 / 127)
        zeros = self.op("Expand", _ZERO, self.length(x))
        small = self.op("QuantizeLinear", x, self.op("Squeeze", step, [1]), zeros, axis=0)
        steps = np.abs(weight).max(axis=1) / 127 + np.float32(1e-20)
        weight = np.rint(weight / steps[:, None]).astype(np.int8).T
        y = self.op("Mul", self.op("MatMulIntegerToFloat", small, weight, 1.0, steps, _ZERO), step)
        return y if bias is None else self.op("Add", y, bias)

    def norm(self, x: str, layer: str, epsilon: float = 1e-5) -> str:
        scale, bias = self[f"{layer}.weight"], self[f"{layer}.bias"]
        y = self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)
        self._sizes[y] = 3 * np.abs(scale) + np.abs(bias)
        return y

    def heads(self, x: str, layer: str, count: int) -> list[str]:
        """Queries, keys (transposed) and values, each as a stack of heads."""
        weights = [self[f"{layer}.{part}_proj.weight"] for part in "qkv"]
        biases = [self[f"{layer}.{part}_proj.bias"] for part in "qkv"]
        gain = np.float32((len(biases[0]) // count) ** -0.5)
        weights[0], biases[0] = gain * weights[0], gain * biases[0]
        joined = self.product(x, np.concatenate(weights), np.concatenate(biases))
        parts = self.split("Split", 3, joined, axis=1, num_outputs=3)
        return [
            self.op("Transpose", self.op("Reshape", part, [0, count, -1]), perm=order)
            for part, order in zip(parts, ([1, 0, 2], [1, 2, 0], [1, 0, 2]), strict=True)
        ]

    def attend(self, scores: str, values: str) -> str:
        mixed = self.op("MatMul", self.op("Softmax", scores), values)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), [0, -1])

    def along_time(self, x: str, weight: Array, bias: Array) -> str:
        """A grouped convolution that keeps the length."""
        size, groups = weight.shape[2], len(weight) // weight.shape[1]
        y = self.op("Unsqueeze", self.op("Transpose", x), [0])
        y = self.op("Conv", y, weight, bias, group=groups, pads=[size // 2, (size - 1) // 2])
        return self.op("Transpose", self.op("Squeeze", y, [0]))

    def save(self, path: Path, logits: str) -> None:
        self._nodes.append(helper.make_node("Identity", [logits], ["logits"]))
        path.write_bytes(_model(self._nodes, self._constants, onnx.TensorProto.FLOAT))

    def _constant(self, value: Array | float | list[int]) -> str:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        name = f"constant{len(self._constants)}"
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._data.write(bytes(-self._data.tell() % _PAGE))
        place = {
            "location": Path(self._data.name).name,
            "offset": self._data.tell(),
            "length": self._data.write(array.tobytes()),
        }
        tensor = onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return name


def bare_product(weights: Array) -> bytes:
    """A model that only multiplies 8-bit rows by these weights, as `Graph.product` does."""
    constants = map(numpy_helper.from_array, (weights, np.ones(1, np.float32)), ("weights", "one"))
    inputs = ["input", "weights", "one", "one"]
    node = helper.make_node("MatMulIntegerToFloat", inputs, ["logits"], domain="com.microsoft")
    return _model([node], list(constants), onnx.TensorProto.UINT8)


def _model(nodes: list[onnx.NodeProto], constants: list[onnx.TensorProto], takes: int) -> bytes:
    first = helper.make_tensor_value_info("input", takes, None)
    last = helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "graph", [first], [last], constants)
    sets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, ir_version=9, opset_imports=sets).SerializeToString())
