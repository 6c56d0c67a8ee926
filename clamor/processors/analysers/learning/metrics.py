"""How labels and their scores are judged."""

from collections import Counter
from collections.abc import Sequence

from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import Finding, Report
from clamor.processors.probabilities import calibration_error


def share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None


def macro_f1(pairs: Sequence[tuple[str, str]]) -> float | None:
    """Of (true, found) pairs, over the classes that truly occur."""
    true, found = Counter(t for t, _ in pairs), Counter(f for _, f in pairs)
    right = Counter(t for t, f in pairs if t == f)
    return share(sum(2 * right[name] / (true[name] + found[name]) for name in true), len(true))


def judge(observed: Sequence[tuple[str, Finding]]) -> Report:
    """Of (true label, finding) pairs. `unknown` for an example that has a class is an error."""
    inside = [(true, found.label) for true, found in observed if true != UNKNOWN]
    outside = [found.label for true, found in observed if true == UNKNOWN]
    given = [(f.score, f.label == true) for true, f in observed if f.label != UNKNOWN]
    return {
        "examples": len(observed),
        "accuracy": share(sum(true == found for true, found in inside), len(inside)),
        "macro_f1": macro_f1(inside),
        "unknown": share(sum(found == UNKNOWN for _, found in inside), len(inside)),
        "out_of_scope_recall": share(outside.count(UNKNOWN), len(outside)),
        "calibration_error": calibration_error([s for s, _ in given], [r for _, r in given]),
    }
