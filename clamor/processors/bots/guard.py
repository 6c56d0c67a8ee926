"""A second opinion, fitted above all on humans seen through filters. It can only stop a `bot`.

A person's bare posts can read just like a bot's quotations, and their posts under one hashtag like
a feed. So how sure the guard must be depends on the window's profile: on what it lacks, which a
filter may have taken away.
"""

import numpy as np

from clamor.processors.bots.features import FEATURES, mix
from clamor.processors.bots.network import Network
from clamor.processors.bots.trees import Trees
from clamor.processors.kernel import Array
from clamor.processors.modelfile import ModelFile

PROFILES = ("bare", "all hashtags", "no links", "all links", "originals", "mixed")
"""A window has the first that fits it."""


class Guard:
    def __init__(self, file: ModelFile) -> None:
        self.network = Network.read(file, "guard", FEATURES)
        self.trees = Trees(file, FEATURES)
        self.doubts = file.array("doubts", np.float64, len(PROFILES))

    def __call__(self, rows: Array) -> Array:
        """Log odds."""
        return np.asarray(self.network(rows) + self.trees(rows))

    def margins(self, rows: Array, shift: Array) -> Array:
        """Not negative where it agrees with an accusation. `shift` is the rhythm's nudge."""
        return np.asarray(self(rows) + excuse(shift) - self.doubts[profiles(rows)])


def excuse(shift: Array) -> Array:
    """The guard's part of a nudge. People use schedulers too, so rhythm alone accuses no one."""
    return np.asarray(np.minimum(shift, 0))


def profiles(rows: Array) -> Array:
    """For each row of features, an index into `PROFILES`."""
    reposts, replies, links, hashtags, mentions = mix(rows)
    originals = reposts + replies == 0
    no_links = originals & (links == 0)
    fits = {
        "bare": no_links & (hashtags + mentions == 0),
        "all hashtags": hashtags == 1,
        "no links": no_links,
        "all links": originals & (links == 1),
        "originals": originals,
        "mixed": np.ones(len(rows), bool),
    }
    return np.asarray(np.array([fits[name] for name in PROFILES]).argmax(axis=0))
