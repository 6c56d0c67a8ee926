"""Which models the settings ask for."""

from pathlib import Path
from typing import TYPE_CHECKING

from clamor.errors import ClamorError, ModelUnavailable
from clamor.processors.extras import has_neural, require_neural
from clamor.settings import Settings

if TYPE_CHECKING:
    from clamor.processors.modelfile import ModelFile

DEFAULT, SMALL = "nvidia/parakeet-ctc-0.6b", "facebook/wav2vec2-base-960h"
_SHORT = {"parakeet": DEFAULT, "wav2vec2": SMALL, "none": None}
_SHIPPED = Path(__file__).parent / "models"


class Plan:
    def __init__(self, settings: Settings) -> None:
        self._phonemes = _given(settings, "phonemes")
        self.calibrator = _given(settings, "confidence")
        """The user's own. Without one, a shipped one is used if it fits the recognizer."""
        name = settings.recognizer
        if name is None and self.calibrator:
            name = self.calibrator.text("recognizer")
        if name is None:
            self.recognizer = DEFAULT if has_neural() else None
        else:
            self.recognizer = _SHORT.get(name.lower(), name)
        if self.recognizer:
            if "/" not in self.recognizer and not Path(self.recognizer).is_dir():
                raise ClamorError(
                    f"There is no recognizer {self.recognizer!r}. Give {', '.join(_SHORT)}, "
                    "a folder, or OWNER/NAME on Hugging Face."
                )
            require_neural("A recognizer")
        self.lacks_extra = not (name or self.recognizer)
        self.chosen = bool(self._phonemes or (name and self.recognizer))
        own = [file.name for file in (self._phonemes, self.calibrator) if file]
        self.version = ",".join([self.recognizer or "none", *own])

    @property
    def phonemes(self) -> "ModelFile":
        return self._phonemes or shipped("phonemes")

    def calibrator_for(self, fingerprint: str) -> "ModelFile | None":
        names = (path.stem for path in _SHIPPED.glob("words-*.npz"))
        files = [self.calibrator] if self.calibrator else map(shipped, names)
        fitting = next((f for f in files if f.text("fingerprint") == fingerprint), None)
        if self.calibrator and not fitting:
            raise ModelUnavailable(
                f"{self.calibrator.origin} was fitted for another recognizer than "
                f"{self.recognizer}. Leave out --recognizer, or train it again."
            )
        return fitting


def shipped(name: str) -> "ModelFile":
    from clamor.processors.modelfile import load  # which loads numpy

    return load(_SHIPPED / f"{name}.npz")


def _given(settings: Settings, task: str) -> "ModelFile | None":
    if not settings.model:
        return None
    from clamor.processors.modelfile import given

    return given(settings.model, task)
