"""What every way of summarizing has in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from clamor.processors.summaries.budget import Budget

if TYPE_CHECKING:
    from clamor.processors.summaries.analysis import Analysis

Extractor = Callable[["Analysis", Budget], list[int]]
"""Gives the numbers of the sentences to keep."""
Method = Callable[["Analysis", Budget], list[int] | str]
"""An extractor, or one that writes a summary of its own."""


class Unsuited(Exception):
    """The method has nothing to say of this document, so the default takes over. Says why."""
