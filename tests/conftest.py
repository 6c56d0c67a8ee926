"""Real servers, fresh databases and the command line, for every test.

With FAIL_ON_SKIP=1, as in CI, a run in which anything was skipped fails.
"""

import json
import os
import secrets
import signal
import subprocess
import sys

import pytest

from deploy.servers import Kafka, Postgres

# Retention and compaction that a test can wait for.
QUICK_CLEANING = {
    "log.initial.task.delay.ms": 500,
    "log.retention.check.interval.ms": 500,
    "log.cleaner.backoff.ms": 500,
    "log.segment.delete.delay.ms": 100,
}


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, which our children would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in [name for name in os.environ if name.startswith("CLAMOR_")]:
        del os.environ[name]
    os.environ["CLAMOR_RECOGNIZER"] = "none"  # the default is a download of 2.4 GB


def pytest_make_parametrize_id(val, argname):
    # Parallel workers must agree on the tests' names, and compressed bytes hold the time.
    return argname if isinstance(val, bytes) else None


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FAIL_ON_SKIP") and reporter.stats.get("skipped"):
        reporter.write_line("\nFAIL_ON_SKIP is set, and tests were skipped.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def require(server_type):
    """Skip the test, saying what to install, unless this kind of server can run here."""
    if reason := server_type.unavailable():
        pytest.skip(reason)


@pytest.fixture(scope="session")
def kafka():
    """One broker for all tests, with TLS and SASL listeners too. Keep apart with `prefix`."""
    require(Kafka)
    with Kafka(secure=True, properties=QUICK_CLEANING) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    require(Postgres)
    # Without fsync, commits still survive the server's crash. Only the machine's would lose them.
    with Postgres(settings={"fsync": "off"}) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """An empty database, as the `db` setting names it."""
    if request.param == "sqlite":
        return str(tmp_path / "test.db")
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture
def prefix():
    """A topic prefix that no other test has."""
    return f"test-{secrets.token_hex(6)}"


class Clamor:
    """Runs the command line in a folder. `env` adds to the environment."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def __call__(self, *arguments, check=True, env=None, timeout=300, **options):
        options = {"capture_output": True, "encoding": "utf-8", **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(**self._command(arguments, env) | options, timeout=timeout)
        assert not check or done.returncode == 0, f"exit {done.returncode}: {done.stderr}"
        return done

    def start(self, *arguments, env=None, **options):
        """A Popen that is killed after the test. Its output goes to the file at its `log`."""
        log = self.folder / f"clamor-{len(self.started)}.log"
        with log.open("wb") as out:
            options = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": out, **options}
            process = subprocess.Popen(**self._command(arguments, env) | options)
        process.log = log
        self.started.append(process)
        return process

    def rows(self, what, *arguments, **options):
        return json.loads(self("query", what, *arguments, "--format", "json", **options).stdout)

    def _command(self, arguments, env):
        return {
            "args": [sys.executable, "-m", "clamor", *map(str, arguments)],
            "cwd": self.folder,
            "env": os.environ | {name: str(value) for name, value in (env or {}).items()},
        }


@pytest.fixture
def clamor(tmp_path):
    command = Clamor(tmp_path)
    yield command
    for process in command.started:
        process.kill()
        process.wait()
        print(f"{process.log.name}:\n{process.log.read_text(errors='replace')[-4000:]}")
