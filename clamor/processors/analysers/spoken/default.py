"""The default: how shifted delta cepstra depart from a mixture fitted to all the languages.

It hears only the telephone band, and takes out each segment's mean spectrum, so that it does not
tell languages apart by how they were recorded.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.fft import dct

from clamor.processors.analysers.spoken.listening import Listening
from clamor.processors.analysers.task import Arrays
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile
from clamor.processors.probabilities import softmax
from clamor.processors.speech.spectra import log_mel, standardized

_BANDS, _TELEPHONE = 40, slice(2, 29)
_CEPSTRA, _SHIFT, _BLOCKS = 7, 3, 7
_WIDTH = _CEPSTRA * (1 + _BLOCKS)
_RELEVANCE = 8
_MOST_FRAMES = 100_000


class Supervectors(Listening):
    def features(self, sound: Array) -> Array:
        """The 7-1-3-7 cepstra of the frames within about 30 dB of the loudest."""
        bands = log_mel(sound / np.abs(sound).max(), _BANDS)[:, _TELEPHONE]
        cepstra = dct(bands, norm="ortho")[:, :_CEPSTRA]
        padded = np.pad(cepstra, ((1, 1 + _SHIFT * _BLOCKS), (0, 0)), "edge")
        deltas = padded[2:] - padded[:-2]
        shifted = [deltas[n * _SHIFT :][: len(cepstra)] for n in range(_BLOCKS)]
        level = bands.max(axis=1)
        return standardized(np.hstack([cepstra, *shifted])[level > level.max() - 7])

    def fit_segments(self, features: Sequence[Array], targets: Array) -> Arrays:
        from sklearn.linear_model import LogisticRegression
        from sklearn.mixture import GaussianMixture

        frames = np.concatenate(features).astype(np.float64)
        frames = frames[:: -(-len(frames) // _MOST_FRAMES)]
        count = max(1, min(self.options.components, len(frames) // 200))
        fitted = GaussianMixture(
            count, covariance_type="diag", tol=0.05, reg_covar=1e-2, random_state=0
        ).fit(frames)
        mixture = fitted.weights_, fitted.means_, fitted.covariances_
        vectors = np.array([_supervector(segment, *mixture) for segment in features])
        model = LogisticRegression(C=10, class_weight="balanced").fit(vectors, targets)
        weights = np.column_stack([model.coef_, model.intercept_])
        weights = np.vstack([0 * weights, weights]) if self.classes == 2 else weights
        return dict(zip(("shares", "means", "variances"), mixture, strict=True), weights=weights)

    def load_segments(self, file: ModelFile) -> Callable[[Array], Array]:
        shares = file.array("shares", np.float64, None)
        means = file.array("means", np.float64, len(shares), _WIDTH)
        variances = file.array("variances", np.float64, *means.shape)
        weights = file.array("weights", np.float64, self.classes, means.size + 1)
        if min(shares.min(), variances.min()) <= 0:
            raise file.damaged("variances")
        return lambda frames: weights @ np.append(_supervector(frames, shares, means, variances), 1)


def _supervector(frames: Array, shares: Array, means: Array, variances: Array) -> Array:
    """How far each component's mean moves when adapted to the frames."""
    constants = np.log(shares) - (np.log(variances) + means**2 / variances).sum(axis=1) / 2
    owners = softmax(frames @ (means / variances).T - frames**2 @ (0.5 / variances).T + constants)
    counts = owners.sum(axis=0)[:, None]
    moves = (owners.T @ frames - counts * means) / (counts + _RELEVANCE)
    vector = np.ravel(moves * np.sqrt(shares[:, None] / variances))
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))
