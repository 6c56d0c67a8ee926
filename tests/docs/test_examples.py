"""Runs each page's `sh` and `python` blocks in order, as one script in an empty folder."""

import os
import re
import shlex
import signal
import subprocess
import sysconfig
from contextlib import suppress

import click
import pytest
from markdown_it import MarkdownIt

from clamor.cli import main
from deploy.servers.process import ROOT, free_ports
from tests.conftest import Clamor
from tests.docs.samples import provide

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODEL_CARDS = sorted(ROOT.glob("clamor/**/*.md"))
PARSED_ONLY = re.compile(
    r"""
    ^(make|pip|git|cd|\.|docker|kubectl|twarc2|sudo|apt|python)\s   # installs, and other programs
    | https?://(?!localhost|127\.0\.0\.1) | example\.com           # other hosts
    | clamor\ follow | 0\.0\.0\.0
    | hashtags                                                      # tests/examples installs it
    | \b(DIR|DATA)\b | \./my-model | mine\.npz                      # what only the reader has
    | abstractive | parakeet | --method\ (pointer|hangru)           # large downloads, long fits
    """,
    re.VERBOSE,
)
ENDLESS = re.compile(r"^clamor (serve|worker(?!.*--until-idle)|query .*--follow)")


def blocks(page):
    tokens = MarkdownIt().parse(page.read_text())
    return [(t.info, t.content) for t in tokens if t.type == "fence" and t.info in ("sh", "python")]


def lines(block):
    bare = (re.sub(r"(^|\s+)# .*", "", line) for line in block.replace("\\\n", "").splitlines())
    return list(filter(None, bare))


def parse(command, arguments):
    """Raises unless the command and its options exist."""
    context = click.Context(command)
    while isinstance(command, click.Group) and arguments:
        _, command, arguments = command.resolve_command(context, arguments)
        context = click.Context(command, context, **command.context_settings)
    command.make_parser(context).parse_args(arguments)


@pytest.mark.parametrize("page", MANUAL + MODEL_CARDS, ids=lambda page: page.name)
def test_commands_and_options_exist(page):
    for line in (line for info, block in blocks(page) if info == "sh" for line in lines(block)):
        for arguments in re.findall(r"(?:^|[\s|;])clamor (\w.*?)(?= [|<>&]|$)", line):
            if not line.startswith("kubectl"):
                parse(main, shlex.split(arguments))


def script(page):
    """What has no end runs in the background, and must still be there when the rest is done."""
    parts = []
    for info, block in blocks(page):
        if info == "python":
            parts.append(f"python - <<'END'\n{block}END")
            continue
        for line in (line for line in lines(block) if not PARSED_ONLY.search(line)):
            if line.startswith("clamor serve"):
                parts += ["[ -z $server ] || { kill $server; wait $server || true; }"]
                parts += [f"{line.rstrip('& ')} & server=$!", "await_server"]
            elif ENDLESS.search(line):
                parts.append(f'{line.rstrip("& ")} & endless="$endless $!"')
            else:
                parts.append(line)
    return "\n".join(parts)


FRAME = """
set -ex -o pipefail
await_server() {{
    until curl -so /dev/null localhost:$CLAMOR_PORT; do kill -0 $server; sleep 0.2; done
}}
{}
[ -z "$endless" ] || {{ sleep 3; for each in $endless; do kill -0 $each; done; }}
"""
RUN = [p for p in MANUAL if re.search("clamor|curl", script(p)) and p.stem != "deploy"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    clamor = Clamor(tmp_path_factory.mktemp("demo"))
    clamor("demo")
    return clamor.folder / "demo.db"


@pytest.mark.parametrize("page", RUN, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, demo, request, prefix):
    [port] = free_ports(1)
    text = script(page).replace(":8000", f":{port}")
    env = os.environ | {"CLAMOR_PORT": str(port), "CLAMOR_METRICS": "off", "no_proxy": "*"}
    env["PATH"] = f"{sysconfig.get_path('scripts')}:{env['PATH']}"
    if re.search("9092|clamor (worker|send)", text):
        broker = request.getfixturevalue("kafka").address
        env["CLAMOR_TOPIC_PREFIX"] = prefix
        if "9092" not in text:
            env["CLAMOR_BROKER"] = broker
        text = re.sub(r"(localhost|127\.0\.0\.1):9092", broker, text)
        text = text.replace('"clamor.posts"', f'"{prefix}.posts"')
    if re.search("--recognizer|transcripts|confidence", text):
        env["CLAMOR_RECOGNIZER"] = "wav2vec2"
    if "curl" in text and "clamor serve" not in text:
        text = f"clamor serve & server=$!\nawait_server\n{text}"
    provide(tmp_path, text, demo)
    text = re.sub("^curl ", "curl -sS --fail ", text, flags=re.MULTILINE)

    with (tmp_path / "log").open("w+") as log:
        output = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        command = ["bash", "-c", FRAME.format(text)]
        shell = subprocess.Popen(command, cwd=tmp_path, env=env, start_new_session=True, **output)
        try:
            shell.wait(400)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        log.seek(0)
        said = log.read()
    assert shell.returncode == 0, said[-3000:]
    assert "Traceback" not in said and "Not read" not in said, said[-3000:]
