"""Fits the paper's classifiers (section 6.2) with scikit-learn, and turns them into arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from clamor.processors.bots.columns import to_columns
from clamor.processors.bots.diversity import diversity
from clamor.processors.bots.fitting.trees import trees_of
from clamor.processors.bots.labelled import Labelled
from clamor.processors.bots.paper import DEGREE, MINIMUM, NEIGHBOURS
from clamor.processors.bots.trees import pack
from clamor.processors.bots.window import WINDOW
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

_LENGTHS = (MINIMUM, 50, WINDOW)


def estimator(method: str) -> Any:
    """The library's defaults but for the SVM's kernel, as in the paper."""
    return {
        "paper-forest": RandomForestClassifier(random_state=0),
        "paper-boosting": GradientBoostingClassifier(random_state=0),
        "paper-logistic": LogisticRegression(max_iter=1000),
        "paper-bayes": GaussianNB(),
        "paper-svm": SVC(kernel="poly", degree=DEGREE, gamma="auto"),
        "paper-knn": KNeighborsClassifier(NEIGHBOURS),
    }[method]


def training_rows(accounts: Sequence[Labelled], orders: int) -> tuple[Array, Array]:
    """The measures change with a fingerprint's length, and a stream meets every length. So an
    account is shown as it was after 20, 50 and 100 of its latest posts."""
    cuts = [
        (account.posts[-WINDOW:][:length], account.is_bot)
        for account in accounts
        for length in sorted({min(length, len(account.posts)) for length in _LENGTHS})
    ]
    symbols = to_columns([post for posts, _ in cuts for post in posts]).symbols
    bounds = np.cumsum([0, *(len(posts) for posts, _ in cuts)])
    return diversity(symbols, bounds, orders), np.array([is_bot for _, is_bot in cuts])


def fit_paper(accounts: Sequence[Labelled], method: str, orders: int = 3) -> ModelFile:
    rows, is_bot = training_rows(accounts, orders)
    # K runs to 10,000 and S to 0.5, so distances and kernels need a common scale.
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    scale = np.where(spread > 1e-4, spread, np.float32(1))
    rows = (rows - mean) / scale
    arrays = _export(estimator(method).fit(rows, is_bot), rows, is_bot)
    return ModelFile(method, {"mean": mean, "scale": scale, **arrays})


def _export(fitted: Any, rows: Array, is_bot: Array) -> dict[str, Array]:
    match fitted:
        case RandomForestClassifier():
            return pack(trees_of(fitted, 1 / len(fitted)))
        case GradientBoostingClassifier():
            trees = pack(trees_of(fitted, fitted.learning_rate))
            return {**trees, "bias": np.log([is_bot.sum() / (~is_bot).sum()])}
        case LogisticRegression():
            weights = np.array([fitted.coef_[0], np.zeros(rows.shape[1])], np.float64)
            return {"weights": weights, "bias": fitted.intercept_.astype(np.float64)}
        case GaussianNB():
            return _bayes(fitted)
        case SVC():
            support = fitted.support_vectors_ / rows.shape[1]  # times gamma
            return {"support": support, "weights": fitted.dual_coef_[0], "bias": fitted.intercept_}
    return {"points": rows, "is_bot": is_bot}


def _bayes(fitted: Any) -> dict[str, Array]:
    mean, variance = fitted.theta_.astype(np.float64), fitted.var_.astype(np.float64)
    constant = np.log(fitted.class_prior_) - (mean**2 / variance + np.log(variance)).sum(axis=1) / 2
    by_class = np.array([mean / variance, -0.5 / variance])
    return {"weights": by_class[:, 1] - by_class[:, 0], "bias": np.diff(constant)}
