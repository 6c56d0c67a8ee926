import re
from pathlib import Path

import pytest

from clamor.cli import COMMANDS
from clamor.processors.registry import BUILT_IN_RESULTS
from clamor.settings import FIELDS
from clamor.storage.views import views
from clamor.streams.metrics import Metrics

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands", [f"`clamor {name}" for name in COMMANDS]),
        ("settings", [f"`{name}`" for name in FIELDS]),
        ("tables", [f"`{name}`" for name in views(BUILT_IN_RESULTS)]),
        ("operations", [m.name for m in Metrics().registry.collect() if "clamor" in m.name]),
    ],
)
def test_everything_is_documented(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert names and [name for name in names if name not in text] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
