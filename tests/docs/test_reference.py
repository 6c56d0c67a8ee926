import re
from pathlib import Path

import click
import pytest

from clamor.cli import COMMANDS, main
from clamor.processors.registry import BUILT_IN_RESULTS
from clamor.settings import FIELDS
from clamor.storage.views import views
from clamor.streams.kafka.metrics import Metrics

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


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


def leaves(command, name="clamor"):
    if not isinstance(command, click.Group):
        yield name, command
        return
    context = click.Context(command)
    for each in command.list_commands(context):
        yield from leaves(command.get_command(context, each), f"{name} {each}")


def test_every_task_and_option_is_documented():
    text, missing = "".join(page.read_text() for page in PAGES), []
    for name, command in leaves(main):
        if name not in text and f"`{name.split()[-1]}`" not in text:
            missing.append(name)
        for option in (each for each in command.params if isinstance(each, click.Option)):
            spellings = "|".join([*option.opts, *option.secondary_opts])
            if option.name not in FIELDS and not re.search(rf"({spellings})(?![\w-])", text):
                missing.append(f"{name} {option.opts[0]}")
    assert missing == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
