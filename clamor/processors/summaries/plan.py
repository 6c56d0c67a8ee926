"""The settings for summaries, checked before any document is read."""

from pathlib import Path

from clamor.errors import ClamorError
from clamor.processors.extras import require_neural
from clamor.processors.modelfile import choose
from clamor.processors.summaries.budget import Length
from clamor.processors.summaries.wordlists import word_lists
from clamor.settings import Settings

TASK = "summaries"


class Plan:
    def __init__(self, settings: Settings) -> None:
        self.method = settings.summarizer
        self.length = Length.of(settings)
        self.point_of_view = _point_of_view(settings)
        self.abstractive_model = settings.abstractive_model
        if self.method in ("pointer", "abstractive"):
            require_neural(f"--summarizer {self.method}")
        self.file = choose(settings.model, TASK)
        if (self.method == "pointer") != (self.file.method == "pointer"):
            raise ClamorError(
                "--summarizer pointer and a pointer model go together. Make one with"
                " `clamor train summaries --method pointer`, and give it as --model."
            )
        self.scorer = choose((), TASK) if self.method == "pointer" else self.file
        named = {"auto": self.file.name, "pointer": self.file.name}
        self.model = (named | {"abstractive": self.abstractive_model}).get(self.method, self.method)
        self.own_model = self.method == "abstractive" or self.file.origin in map(
            str, map(Path, settings.model)
        )

    @property
    def version(self) -> str:
        return ",".join(map(str, (self.model, self.scorer.name, *self.length, self.point_of_view)))


def _point_of_view(settings: Settings) -> str | None:
    if settings.point_of_view is None:
        return None
    if settings.summarizer != "sumsat":
        raise ClamorError("--point-of-view is for SumSAT. Add --summarizer sumsat.")
    lists, given = word_lists("en"), settings.point_of_view.strip().lower()
    known = [*dict.fromkeys(rule["category"] for rule in lists["rules"]), *lists["fields"]]
    for name in known:
        if given in (name, f"{name}s", f"{name[:-2]}es"):
            return str(name)
    raise ClamorError(f"There is no point of view {given!r}. Choose from: {', '.join(known)}.")
