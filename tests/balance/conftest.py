import json
import subprocess
import sys
from contextlib import ExitStack
from textwrap import dedent

import pytest
from support import SKIRMISH
from typer.testing import CliRunner

from kwdsl.cli import app as cli


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    """Runs the command in the test's own folder; in one process, unless told otherwise."""
    monkeypatch.chdir(tmp_path)

    def ran(*args, status=0):
        where = [] if {"--jobs", "--scheduler"} & set(args) else ["--jobs", "1"]
        result = CliRunner().invoke(cli.app, ["simulate", *map(str, args), *where], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in args else result.output

    return ran


@pytest.fixture
def variant(write):
    return lambda text, of=SKIRMISH, title="Test": write("v.kw", f'variant "{title}" of "{of}"\n{dedent(text)}\n')


@pytest.fixture
def outputs(tmp_path):
    return lambda folder: {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}


@pytest.fixture
def python():
    """Starts a Python process, which is killed when the test ends."""
    with ExitStack() as stack:

        def started(*args, **how):
            process = stack.enter_context(subprocess.Popen([sys.executable, *map(str, args)], **how))
            stack.callback(process.kill)
            return process

        yield started
