"""Ridge logistic regression on top of given log odds, which scikit-learn cannot do."""

import numpy as np
from scipy.optimize import minimize

from clamor.processors.bots.method import sigmoid
from clamor.processors.kernel import Array


def fit_logistic(inputs: Array, offset: Array, is_bot: Array, weight: Array) -> Array:
    """A weight for each input, and last a bias."""
    inputs = np.c_[inputs, np.ones(len(inputs))]

    def loss(fitted: Array) -> tuple[float, Array]:
        logits = offset + inputs @ fitted
        value = weight @ (np.logaddexp(0, logits) - is_bot * logits) + fitted @ fitted / 2
        return value, (weight * (sigmoid(logits) - is_bot)) @ inputs + fitted

    return np.asarray(minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x)
