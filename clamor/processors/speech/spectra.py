"""Short-time spectra: 25 ms every 10 ms. Frame n is centred on sample n * HOP."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from clamor.events import SAMPLE_RATE

Floats = NDArray[np.float32]

HOP, _WINDOW, _FFT = 160, 400, 512
HERTZ = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
_HANN = np.hanning(_WINDOW).astype(np.float32)


def power(sound: Floats) -> Floats:
    windows = sliding_window_view(np.pad(sound, _WINDOW // 2), _WINDOW)[::HOP]
    spectrum = np.fft.rfft(windows[: max(1, len(sound) // HOP)] * _HANN, _FFT)
    return np.asarray(spectrum.real**2 + spectrum.imag**2, np.float32)


def log_mel(sound: Floats, bands: int) -> Floats:
    """As NeMo computes it, but in 64 bits.

    In 32, the product's last bits depend on the number of threads, and a recognizer with 8-bit
    weights makes other scores of them.
    """
    emphasized = np.concatenate([sound[:1], sound[1:] - 0.97 * sound[:-1]])
    return np.asarray(np.log(power(emphasized) @ _mel_filters(bands) + 2**-24), np.float32)


def standardized(rows: Floats) -> Floats:
    return np.asarray((rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-5), np.float32)


@cache
def _mel_filters(bands: int) -> NDArray[np.float64]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(HERTZ[-1] / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    triangles = [np.interp(HERTZ, edges[n : n + 3], [0, 1, 0]) for n in range(bands)]
    return np.asarray(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]))
