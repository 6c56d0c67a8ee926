"""Each default's accuracy and speed. Speed is of labelling alone, with the model loaded."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.analysers.trial import Trial
from clamor.events import SAMPLE_RATE
from clamor.processors.analysers.diacritics.marks import unmarked
from clamor.processors.analysers.examples import Case, Recording
from clamor.processors.analysers.results import UNKNOWN
from clamor.processors.analysers.task import Report

_SETS: list[tuple[str, str, dict[str, str]]] = [
    ("topics", "text/bbc-news", {}),
    ("topics", "text/sanad-khaleej", {}),
    ("intents", "text/arbanking77", {}),
    ("intents", "text/clinc150", {}),
    ("intents", "text/clinc150", {"encoder": "none"}),
    ("authorship", "text/arabic-authors", {}),
    ("authorship", "text/pan14-essays", {}),
    ("arguments", "text/arg-microtexts", {}),
    ("diacritics", "text/tashkeela", {}),
    ("spoken-language", "speech/languages", {}),
]
_SHORT_WORDS = 20


def compare(data: Path, models: str) -> dict[str, Any]:
    reports: dict[str, Any] = {}
    ratios = []
    for task, folder, options in _SETS:
        trial, name = Trial(task, data / folder), "-".join([Path(folder).name, *options.values()])
        file, report = trial.fit("default", **options)
        model, inputs = trial.task.load(file), list(map(_input, trial.test))
        if models:
            file.save(Path(models, f"{name}.npz"))
        if task == "spoken-language":
            seconds = sum(map(len, inputs)) / 2 / SAMPLE_RATE / len(inputs)
            reports[name] = report | {"times_real_time": round(seconds * _rate(model, inputs))}
            continue
        short = [" ".join(text.split()[:_SHORT_WORDS]) for text in inputs]
        report |= {"texts": _rate(model, inputs), "short_texts": _rate(model, short)}
        if task in ("topics", "intents") and "probe" not in file.arrays:
            report["scikit-learn"] = peer = _peer(trial, inputs)
            ratios.append(report["texts"] / peer["texts"])
        reports[name] = report
    return reports | {"ratio": round(min(ratios), 2)}


def _input(example: Any) -> Any:
    if isinstance(example, str):
        return unmarked(example)
    if isinstance(example, Case):
        return example.questioned
    return example.pcm if isinstance(example, Recording) else example.text


def _rate(label: Callable[[Sequence[Any]], object], inputs: Sequence[Any]) -> int:
    """Inputs per CPU-second."""
    label(inputs[:10])
    start, done = time.process_time(), 0
    while (spent := time.process_time() - start) < 1:
        label(inputs)
        done += len(inputs)
    return round(done / spent)


def _peer(trial: Trial, inputs: Sequence[str]) -> Report:
    """Words for articles. Requests also need runs of characters to do well."""
    features = [TfidfVectorizer(sublinear_tf=True)]
    if trial.task.name == "intents":
        features.append(TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5)))
    model = make_pipeline(make_union(*features), LinearSVC(tol=0.01, random_state=0))
    model.fit(*zip(*trial.train, strict=True))
    pairs = zip((example.label for example in trial.test), model.predict(inputs), strict=True)
    right = [true == found for true, found in pairs if true != UNKNOWN]
    accuracy = round(float(sum(right)) / len(right), 4)
    return {"accuracy": accuracy, "texts": _rate(model.predict, inputs)}
