"""Whether the `neural` extra is installed, found out without importing it."""

from importlib.util import find_spec

from clamor.errors import ClamorError

_NEURAL = (
    *("ctranslate2", "huggingface_hub", "onnx", "onnxruntime", "pocketsphinx", "safetensors"),
    *("tokenizers", "torch", "transformers"),
)


def has_neural() -> bool:
    return all(map(find_spec, _NEURAL))


def require_neural(purpose: str) -> None:
    if not has_neural():
        raise ClamorError(f"{purpose} needs the neural extra: pip install '.[neural]'")
