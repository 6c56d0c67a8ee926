"""Synthetic examples for the six analysers. They support no claim about accuracy."""

from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace
from scipy.signal import lfilter

from clamor.events import AudioFrame
from clamor.processors.analysers.catalogue import task_named
from clamor.processors.analysers.examples import Component, Essay, Labelled, Recording, Tagged
from clamor.settings import Settings
from tests.documents import document

THEMES = {
    "sport": "match goal team coach league striker referee season",
    "money": "bank loan market shares profit budget interest taxes",
    "weather": "rain storm cloud wind frost sunshine forecast thunder",
}
FILLERS = "the a of and in was said that with today very this".split()  # noqa: SIM905
STYLES = {
    "Ada": "whilst upon ; indeed thus",
    "Bo": "like really ! so just",
    "Cy": "however , which moreover hence",
    "Di": "and then ... well anyway",
    "Eve": "one might : perhaps rather",
}
VOWELLED = "كَتَبَ الْوَلَدُ دَرْسًا|ذَهَبَ الْمُعَلِّمُ إِلَى الْمَدْرَسَةِ|قَرَأَ الطَّالِبُ فِي الْكِتَابِ|جَلَسَ فِي الْبَيْتِ".split("|")  # noqa: SIM905
FORMANTS = {"aa": (700, 1100, 900), "ii": (300, 2300, 2900)}


def themed(count=60, seed=0, length=12):
    random = Random(seed)
    return [
        Labelled(" ".join(random.choices(THEMES[label].split() * 2 + FILLERS, k=length)), label)
        for label in list(THEMES) * (count // len(THEMES))
    ]


def authored(each=5, seed=0, authors=("Ada", "Bo", "Cy", "Di")):
    random, shared = Random(seed), " ".join(THEMES.values()).split() + FILLERS
    return [
        Labelled(" ".join(random.choices(shared + STYLES[name].split() * 3, k=300)), name)
        for name in authors * each
    ]


def essays(count=20, seed=0):
    random, made = Random(seed), []
    for _ in range(count):
        nouns = random.choice(list(THEMES.values())).split()
        units = [("Therefore", "we should keep the {}", "claim")]
        units += [("Clearly", "the {} was very good", "premise")] * random.randint(2, 3)
        random.shuffle(units)
        text, components = "", []
        for opening, shape, role in units:
            start, own = len(text) + len(opening) + 1, shape.format(random.choice(nouns))
            text += f"{opening} {own}. "
            components.append(Component(start, start + len(own), role))
        made.append(Essay(text.strip(), components))
    return made


def tagged():
    nouns = THEMES["sport"].split()
    return [Tagged(["the", n, "was"], ["DT", "NN", "VBD"], ["B-NP", "I-NP", "B-VP"]) for n in nouns]


def vowelled(count=40, seed=0):
    random = Random(seed)
    return [" ، ".join(random.choices(VOWELLED, k=3)) for _ in range(count)]


def utterance(language, seed=0, seconds=1.5):
    """Bursts of a buzz, through one resonance after another."""
    random, syllables = np.random.default_rng(seed), []
    pitch = int(random.integers(80, 160))
    for _ in range(round(seconds * 5)):
        angle = 2 * np.pi * random.choice(FORMANTS[language]) / 16_000
        size = 3200 if language == "aa" else 1600
        buzz = lfilter([1], [1, -1.94 * np.cos(angle), 0.94], np.arange(size) % pitch == 0)
        syllables += [buzz / np.abs(buzz).max() * np.hanning(size)] * (3200 // size)
    sound = np.concatenate(syllables) * 9000
    return (sound + random.normal(0, 30, len(sound))).astype("<i2").tobytes()


def clips(count=16, seed=0):
    languages = enumerate(list(FORMANTS) * (count // 2), seed)
    return [
        Recording(utterance(name, n), name, f"speaker {n // 2}", f"{n}.wav")
        for n, name in languages
    ]


EXAMPLES = {
    "topics": themed,
    "intents": themed,
    "authorship": authored,
    "arguments": essays,
    "diacritics": vowelled,
    "spoken-language": clips,
}


def train(name, examples=None, method="default", **options):
    task = task_named(name)
    if (name, method) == ("intents", "default"):
        options.setdefault("encoder", "none")
    return task.train(examples or EXAMPLES[name](), method, task.options(method, options))


@cache
def default_file(name):
    return train(name)


def loaded(file):
    return task_named(file.task).load(file)


def saved(folder, *names):
    """The default models, as the `model` setting names them."""
    for name in names:
        default_file(name).save(folder / f"{name}.npz")
    return tuple(str(folder / f"{name}.npz") for name in names)


def processor(kind):
    with TemporaryDirectory() as folder:
        return kind(Settings(model=saved(Path(folder), *EXAMPLES)))


def document_events():
    """Each comes several times, changed or not."""
    random = Random(0)
    texts = [e.text for e in (*themed(3), *authored(1), *essays(5))] + ["كتب الولد", "?"]
    events = [document(random.choice(texts), str(n % 9)) for n in range(45)]
    return [((event.source, event.document_id), event) for event in events]


def audio_events():
    """Silent, short and long sources. Some frames come twice, and some never."""
    random, sources = Random(0), []
    sounds = [bytes(64_000), utterance("aa"), utterance("ii", 1, 8), utterance("aa", 2, 36)]
    for name, pcm in enumerate(sounds):
        frames = [
            AudioFrame(source=str(name), start=at // 2, pcm=pcm[at : at + 32_000])
            for at in range(0, len(pcm), 32_000)
        ]
        own = [frame for frame in frames[:-1] for _ in range(random.choice([0, 1, 1, 1, 1, 2]))]
        sources.append([*own, replace(frames[-1], last=True)])
    turns = [own for own in sources for _ in own]
    random.shuffle(turns)
    return [((frame.take, frame.source), frame) for frame in (own.pop(0) for own in turns)]
