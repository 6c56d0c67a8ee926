"""A pretrained CTC model, run in 8 bits by ONNX Runtime. It needs the `neural` extra."""

import logging
import os
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from clamor.errors import ModelUnavailable
from clamor.processors.converted import converted
from clamor.processors.probabilities import log_softmax
from clamor.processors.speech.recognizer.card import Card
from clamor.processors.speech.spectra import Floats, log_mel, standardized

_FORMAT = 2
"""Change it when the graph changes, so that models are converted anew."""
_SHORTEST = 3200


class Recognizer:
    def __init__(self, model: str, threads: int | None = None) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or int(os.environ.get("OMP_NUM_THREADS") or 0)
        options.enable_mem_pattern = False  # no two utterances have the same length
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if _saturates():  # unsigned weights avoid that, but take longer to load and to multiply
            options.add_session_config_entry("session.x64quantprecision", "1")
        try:
            folder = converted(model, _identity(model), partial(_convert, model))
            self.card = msgspec.json.decode((folder / "card.json").read_bytes(), type=Card)
            self._session = onnxruntime.InferenceSession(folder / "graph.onnx", options)
        except Exception as error:  # the hub, safetensors and the runtime share no base class
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise ModelUnavailable(
                f"Cannot load the recognizer {model}: {cause.strip().splitlines()[0].rstrip('.')}. "
                "Check --recognizer, or give `none` for phonemes alone."
            ) from None

    def __call__(self, samples: NDArray[np.int16]) -> Floats:
        """Log probabilities, a row a frame, for up to `utterances.LONGEST` samples."""
        sound = np.pad(samples, (0, max(0, _SHORTEST - len(samples)))).astype(np.float32)
        sound /= 32768
        if self.card.mel_bands:
            features = standardized(log_mel(sound, self.card.mel_bands))
        else:
            features = standardized(sound[:, None]) if self.card.standardize else sound[:, None]
        return log_softmax(*self._session.run(["logits"], {"input": features}))


def _saturates() -> bool:
    """Without VNNI instructions, x86 adds pairs of 8-bit products in 16 bits."""
    import onnxruntime

    from clamor.processors.speech.recognizer.graph import bare_product

    rows, weights = np.full((16, 64), 255, np.uint8), np.full((64, 16), 127, np.int8)
    (sums,) = onnxruntime.InferenceSession(bare_product(weights)).run(None, {"input": rows})
    return bool((sums != 64 * 255 * 127).any())


def _identity(model: str) -> object:
    """A model from the hub stays as it first came, so later runs need no network."""
    if not Path(model).is_dir():
        return _FORMAT, model
    files = sorted(Path(model).resolve().iterdir())
    return _FORMAT, [(file, file.stat().st_mtime_ns) for file in files]


def _convert(model: str, folder: Path) -> None:
    from clamor.processors.speech.recognizer.conversion import convert

    for name in ("httpx", "huggingface_hub"):
        logging.getLogger(name).setLevel(logging.ERROR)
    convert(model, folder)
