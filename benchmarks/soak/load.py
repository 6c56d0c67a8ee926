"""What the soak sends: real posts, stories and speech, with a synthetic campaign and faults."""

from pathlib import Path

import msgspec
import soundfile

from benchmarks.engine.synthetic import Sample
from benchmarks.faults.stream import synthetic_records
from benchmarks.interfaces.features import stories
from benchmarks.posts import streams
from benchmarks.voip.speech import minutes as speech
from clamor.events import SAMPLE_RATE

_PRIMER = 5000


class Load:
    documents = 450
    """In each minute's burst."""

    def __init__(self, data: Path, folder: Path, minutes: int, rate: int) -> None:
        self.rate = rate
        self._folder, self._minutes = folder, minutes
        posts = _posts(data, _PRIMER + 60 * rate * (minutes + 1))
        self.primer, self.posts = posts[:_PRIMER], posts[_PRIMER:]
        (folder / "posts.jsonl").write_bytes(b"".join(post.record + b"\n" for post in posts))
        texts, encode = stories(data, self.documents * minutes), msgspec.json.Encoder().encode_lines
        for minute, sound in enumerate(speech(data, minutes, "librispeech-clean")):
            (burst := folder / f"burst-{minute}").mkdir()
            first = minute * self.documents
            own = [texts[n % len(texts)] for n in range(first, first + self.documents)]
            (burst / "stories.jsonl").write_bytes(encode(own))
            soundfile.write(burst / "speech.wav", sound, SAMPLE_RATE)

    def commands(self, minute: int) -> list[list[str]]:
        return [["send", f"{self._folder}/burst-{minute}"], [*self._call(minute), "--realtime"]]

    def without_a_broker(self) -> list[list[str]]:
        minutes = range(self._minutes)
        inputs = [f"{self._folder}/posts.jsonl", *(f"{self._folder}/burst-{n}" for n in minutes)]
        return [["run", *inputs], *map(self._call, minutes)]

    def _call(self, minute: int) -> list[str]:
        options = ["--loss=0.05", f"--seed={minute}"]
        return ["call", f"{self._folder}/burst-{minute}/speech.wav", *options]


def _posts(data: Path, count: int) -> list[Sample]:
    """Every tenth is synthetic, and brings deletes, broken lines and a campaign."""
    real = streams.live(streams.timelines(data / "posts/pan19-en", count - count // 10))
    made = synthetic_records(count - len(real))
    others = [Sample(record.key or "", 0, record.value or b"") for record in made]
    places = [(n / len(some), s) for some in (real, others) for n, s in enumerate(some)]
    return [sample for _, sample in sorted(places, key=lambda place: place[0])]
