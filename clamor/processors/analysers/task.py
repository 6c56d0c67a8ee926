"""What `train`, `evaluate` and the processors ask of each of the six tasks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from clamor.errors import ClamorError
from clamor.processors.modelfile import ModelFile

if TYPE_CHECKING:
    from clamor.processors.kernel import Array

T = TypeVar("T")
Arrays = dict[str, "Array"]
Report = dict[str, Any]


class Finding(NamedTuple):
    label: str
    score: float
    span: tuple[int, int] | None = None
    """The characters that it is about, if not all."""


Analyser = Callable[[Sequence[Any]], list[list[Finding]]]
"""A loaded model. It gives each input one finding or more."""


class Options(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """A method's own settings, which `--set` changes and its model file keeps."""


class Task(ABC):
    name: ClassVar[str]
    methods: ClassVar[Mapping[str, type[Options]]]
    """Each method, and the type of its options."""

    @abstractmethod
    def fit(self, examples: Sequence[Any], method: str, options: Any) -> Arrays:
        """The arrays may include `options`, if the method settled some of them itself."""

    @abstractmethod
    def load(self, file: ModelFile) -> Analyser: ...

    @abstractmethod
    def observe(self, model: Any, examples: Sequence[Any]) -> list[Any]:
        """What the model makes of the examples, in a form that folds can pool."""

    @abstractmethod
    def measure(self, observed: list[Any]) -> Report: ...

    def stratum(self, example: Any) -> str | None:
        """What each fold should have its share of. None: it is only ever trained on."""
        return ""

    def group(self, example: Any) -> str:
        """Examples of one group are never on both sides of a split."""
        return repr(example)

    def train(self, examples: Sequence[Any], method: str, options: Options) -> ModelFile:
        arrays = {"options": packed(options)} | self.fit(examples, method, options)
        return ModelFile(method, arrays, task=self.name)

    def options(self, method: str, given: Mapping[str, str]) -> Options:
        if method not in self.methods:
            known = ", ".join(self.methods)
            raise ClamorError(f"{self.name} has no method {method!r}. Choose from: {known}.")
        kind = self.methods[method]
        try:
            named = {name.replace("-", "_"): value for name, value in given.items()}
            return msgspec.convert(named, kind, strict=False)
        except msgspec.ValidationError as error:
            fields = msgspec.structs.fields(kind)
            known = ", ".join(f"{field.name}={field.default}" for field in fields) or "none"
            cause = str(error).replace("`$.", "`")
            raise ClamorError(f"Bad --set: {cause}. The options of {method}: {known}.") from None

    def options_of(self, file: ModelFile) -> Any:
        if file.method not in self.methods:
            raise file.damaged("method")
        return unpacked(file, "options", self.methods[file.method])


def packed(value: object) -> "Array":
    """Names and options, as an array for a model file."""
    return np.frombuffer(msgspec.json.encode(value), np.uint8)


def unpacked(file: ModelFile, key: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(file.array(key, np.uint8, None).tobytes(), type=kind)
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        raise file.damaged(key) from None


def nested(prefix: str, arrays: Mapping[str, "Array"]) -> Arrays:
    return {f"{prefix}.{key}": array for key, array in arrays.items()}


def part_of(file: ModelFile, prefix: str) -> ModelFile:
    """The arrays that were `nested` under the prefix."""
    own = (key for key in file.arrays if key.startswith(f"{prefix}."))
    arrays = {key[len(prefix) + 1 :]: file.arrays[key] for key in own}
    return ModelFile(file.method, arrays, file.origin, file.task)
