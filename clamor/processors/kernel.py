"""How processors compile their loops. Importing numba is slow, so nothing does so at start-up.

Kernels do not use fast math, so a sum is added up in the order written, on any machine.
Numba's cache notices changes to a kernel's own file only, so kernels call none in other files.
"""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numpy.typing import NDArray

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])


class _Cache(FunctionCache):
    """Numba's own loads its whole compiler, and SciPy, before it looks for compiled code."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        found = self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        if found is None and sys.stderr and sys.stderr.isatty():
            _announce()
        return found


@cache
def _announce() -> None:
    logging.getLogger(__name__).info("Compiling for this machine. Only the first start does this.")


def kernel(function: F) -> F:
    """Callers allocate the arrays, since compiling numpy's constructors takes seconds."""
    options: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
    compiled: Any = njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(F, compiled)
