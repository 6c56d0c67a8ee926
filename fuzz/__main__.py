"""`python -m fuzz NAME [LIBFUZZER OPTIONS]` fuzzes one parser with atheris."""

import importlib
import sys
from pathlib import Path

import atheris

from fuzz import NAMES

# numba compiles these modules' bytecode, which atheris's probes would break.
MARKS_OF_KERNELS = ("@kernel", "numba")


def modules_with_kernels() -> list[str]:
    root = Path(__file__).parents[1]
    return [
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        for path in root.glob("clamor/**/*.py")
        if any(mark in path.read_text() for mark in MARKS_OF_KERNELS)
    ]


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
        sys.exit(f"Usage: python -m fuzz {'|'.join(NAMES)} [-max_total_time=SECONDS]")
    name, *options = sys.argv[1:]
    corpus = Path(".cache/fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    with atheris.instrument_imports(include=["clamor"], exclude=modules_with_kernels()):
        target = importlib.import_module(f"fuzz.{name}")
        for number, seed in enumerate(target.seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
            target.check(seed)  # so that lazy imports are instrumented too
    defaults = ["-max_total_time=60", "-timeout=10", f"-artifact_prefix={corpus}-"]
    atheris.Setup([sys.argv[0], *defaults, *options, str(corpus)], target.check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
