"""Fuzz targets for Clamor's own parsers.

Each module has `seeds()`, which makes valid inputs, and `check(data)`, which may end in nothing but
a result or one of Clamor's own refusals.
"""

import pkgutil

NAMES = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "__main__"]
