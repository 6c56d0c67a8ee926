"""The layers of Fast Conformer (Rekesh et al., 2023), as transformers names their weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clamor.processors.speech.recognizer.graph import Array, Graph
from clamor.processors.speech.spectra import HOP
from clamor.processors.speech.utterances import LONGEST

HEAD = "ctc_head"
Config = Mapping[str, Any]


def hop(config: Config) -> int:
    return int(HOP * config["encoder_config"]["subsampling_factor"])


def encode(g: Graph, config: Config) -> str:
    """The input is a log mel spectrogram."""
    most, config = LONGEST // hop(config) + 2, config["encoder_config"]
    width, heads = config["hidden_size"], config["num_attention_heads"]
    x = _subsampled(g, config)
    x = g.linear(x, "encoder.subsampling.linear", width**0.5 if config["scale_input"] else 1)
    positions = _Positions(g, g.length(x), most, width, heads)
    for number in range(config["num_hidden_layers"]):
        at = f"encoder.layers.{number}"
        x = g.op("Add", x, _half_step(g, x, at, 1))
        queries, keys, values = g.heads(g.norm(x, f"{at}.norm_self_att"), f"{at}.self_attn", heads)
        u, v = (g[f"{at}.self_attn.bias_{n}"][:, None] * (width // heads) ** -0.5 for n in "uv")
        by_content = g.op("MatMul", g.op("Add", queries, u), keys)
        scores = g.op("Add", by_content, positions.scores(g.op("Add", queries, v), at))
        x = g.op("Add", x, g.linear(g.attend(scores, values), f"{at}.self_attn.o_proj"))
        x = g.op("Add", x, _convolution(g, g.norm(x, f"{at}.norm_conv"), f"{at}.conv"))
        x = g.norm(g.op("Add", x, _half_step(g, x, at, 2)), f"{at}.norm_out")
    return x


class _Positions:
    """The keys of relative positions do not depend on the sound, so they are worked out once."""

    def __init__(self, g: Graph, length: str, most: int, width: int, heads: int) -> None:
        self._graph, self._heads = g, heads
        angles = np.outer(np.arange(most - 1, -most, -1), 1e4 ** -(np.arange(0, width, 2) / width))
        waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1)
        self._waves = waves.reshape(-1, width)  # 64 bits, so that any machine gets the same keys
        self._span = g.op("Sub", [most], length), g.op("Add", [most - 1], length)
        frames = g.count(length)
        ahead = g.op(
            "Sub", g.op("Add", frames, g.op("Sub", length, [1])), g.op("Unsqueeze", frames, [1])
        )
        self._places = g.op("Expand", ahead, [heads, 1, 1])

    def scores(self, queries: str, at: str) -> str:
        g = self._graph
        keys = (g[f"{at}.self_attn.relative_k_proj.weight"] @ self._waves.T).astype(np.float32)
        near = g.op("Slice", keys.reshape(self._heads, -1, len(self._waves)), *self._span, [2])
        return g.op("GatherElements", g.op("MatMul", queries, near), self._places, axis=2)


def _subsampled(g: Graph, config: Config) -> str:
    size, stride = config["subsampling_conv_kernel_size"], config["subsampling_conv_stride"]
    shrinking = {"strides": [stride] * 2, "pads": [(size - 1) // 2] * 4}

    def weights(number: int) -> list[Array]:
        return [g[f"encoder.subsampling.layers.{number}.{part}"] for part in ("weight", "bias")]

    x = g.op("Relu", g.op("Conv", g.op("Unsqueeze", "input", [0, 1]), *weights(0), **shrinking))
    for step in range(1, config["subsampling_factor"].bit_length() - 1):
        groups = config["subsampling_conv_channels"]
        x = g.op("Conv", x, *weights(3 * step - 1), group=groups, **shrinking)
        x = g.op("Relu", g.op("Conv", x, *weights(3 * step)))
    return g.op("Reshape", g.op("Transpose", x, perm=[2, 0, 1, 3]), [0, -1])


def _half_step(g: Graph, x: str, at: str, which: int) -> str:
    x = g.linear(g.norm(x, f"{at}.norm_feed_forward{which}"), f"{at}.feed_forward{which}.linear1")
    return g.linear(_swish(g, x), f"{at}.feed_forward{which}.linear2", 0.5)


def _convolution(g: Graph, x: str, at: str) -> str:
    signal, gate = g.split("Split", 2, g.linear(x, f"{at}.pointwise_conv1"), axis=1, num_outputs=2)
    gain = g[f"{at}.norm.weight"] / np.sqrt(g[f"{at}.norm.running_var"] + 1e-5)
    bias = g.bias(f"{at}.depthwise_conv")
    shift = (0 if bias is None else bias) - g[f"{at}.norm.running_mean"]
    x = g.along_time(
        g.op("Mul", signal, g.op("Sigmoid", gate)),
        g[f"{at}.depthwise_conv.weight"] * gain[:, None, None],
        shift * gain + g[f"{at}.norm.bias"],
    )
    return g.linear(_swish(g, x), f"{at}.pointwise_conv2")


def _swish(g: Graph, x: str) -> str:
    return g.op("QuickGelu", x, alpha=1.0)
