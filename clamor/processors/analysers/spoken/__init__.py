"""Spoken language: which language or dialect a recording is in.

Lounnas, Abbas and Lichouri, "Building a Speech Corpus based on Arabic Podcasts for Language and
Dialect Identification", ICNLSP 2019.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta
from xxhash import xxh3_64_hexdigest

from clamor.errors import ClamorError
from clamor.processors.analysers.classification import Classification
from clamor.processors.analysers.examples import Recording
from clamor.processors.analysers.learning.vocabulary import hashed
from clamor.processors.analysers.spoken import segments
from clamor.processors.analysers.task import Arrays, Options

CLASSIFIERS = ("svm", "knn", "mlp", "extra-trees")


class SegmentOptions(Options, frozen=True):
    seconds: Annotated[int, Meta(ge=1, le=60)] = 6


class MixtureOptions(SegmentOptions, frozen=True):
    components: Annotated[int, Meta(ge=1, le=2048)] = 64


class AcousticOptions(SegmentOptions, frozen=True):
    scheme: Annotated[int, Meta(ge=1, le=2)] = 2


class CnnOptions(SegmentOptions, frozen=True):
    size: Annotated[int, Meta(ge=1, le=512)] = 16
    epochs: Annotated[int, Meta(ge=1)] = 30


class SpokenLanguage(Classification):
    name = "spoken-language"
    methods: ClassVar = {
        "default": MixtureOptions,
        **dict.fromkeys(CLASSIFIERS, AcousticOptions),
        "cnn": CnnOptions,
    }
    classifiers: ClassVar = {
        "default": "spoken.default:Supervectors",
        **dict.fromkeys(CLASSIFIERS, "spoken.acoustic:Acoustic"),
        "cnn": "spoken.networks:Spectrograms",
    }

    def fit(self, examples: Sequence[Recording], method: str, options: Any) -> Arrays:
        if silent := [
            clip.name for clip in examples if not segments.segments(clip.pcm, options.seconds)
        ]:
            raise ClamorError(f"{silent[0]} is silent, or too short. Leave it out.")
        speakers = np.unique(hashed(map(self.group, examples)))
        return super().fit(examples, method, options) | {"speakers": speakers}

    def group(self, example: Recording) -> str:
        return example.speaker or xxh3_64_hexdigest(example.pcm)
