import gc
import json
import os
import re
import tempfile

import pytest
from hypothesis import HealthCheck, Phase, settings
from typer.testing import CliRunner

# The inputs are mostly seeds and places in a game, which take minutes to shrink and gain nothing by it.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")

_cache = tempfile.TemporaryDirectory()
os.environ["KWDSL_CACHE"] = _cache.name

import kwdsl  # noqa: E402
from kwdsl.cli import GC_THRESHOLD  # noqa: E402
from kwdsl.cli.app import app  # noqa: E402

gc.set_threshold(GC_THRESHOLD)  # As the commands do. With the default, a fifth of the time goes to collecting.


# Slow cases of tests that have quicker ones. They run only with `-m long`.
LONG = re.compile(
    r"""test_conformance.py::(?!test_random_games).*(scenario-two|free-setup|chinese-intervention|inchon)\]
    | test_evaluators.py::.*(scenario-two|free-setup|chinese-intervention|inchon|campaign)\]
    | test_games.py::test_a_refusal_a_move_and_a_battle\[(fire-and-ice|korean-war)
    | test_against_compiler.py::test_each_name_leads.*\[(fire-and-ice|korean-war|drive-on-pyongyang)
    | test_a_side_cannot_tell_twins_apart\[(war-aims|decoy-sites)
    | test_a_kill_at_any_line_of_a_save.*\[False
    """,
    re.VERBOSE,
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if LONG.search(item.nodeid):
            item.add_marker("long")


@pytest.fixture(scope="session")
def ebb():
    return kwdsl.load("ebb-and-flow")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright
    from support import program

    path = program("chromium", "chromium-browser", "google-chrome")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=flags)
        yield launched
        launched.close()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A command's output, once its exit status is as expected."""
    monkeypatch.chdir(tmp_path)

    def ran(*args, status=0, typed=None):
        result = CliRunner().invoke(app, [str(arg) for arg in args], input=typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in args else result.output

    return ran


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's own folder, with its text dedented."""
    from textwrap import dedent

    def written(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return path

    return written


@pytest.fixture
def skirmish(write):
    """Loads the small example game with some more rules."""
    from support import SKIRMISH

    def loaded(text="", **files):
        from textwrap import dedent

        for name, content in files.items():
            write(f"{name}.csv", content)
        return kwdsl.load(write("v.kw", f'variant "Test" of "{SKIRMISH}"\n' + dedent(text).lstrip("\n")))

    return loaded


@pytest.fixture
def scene(write):
    """Starts Ebb & Flow at a phase of Turn 6, on the real map, with only the units that the statements place."""

    def started(phase, side, *statements, options=None):
        body = "".join(f"        {statement}\n" for statement in ("set boundary to 47", *statements))
        begin = f"begin at {phase}_phase when turn is 6 and side is {side}"
        path = write("scene.kw", f'variant "Scene" of ebb-and-flow\nrule S "The scene."\n    {begin}\n{body}')
        return kwdsl.Game.new(kwdsl.load(path), options=options, dice="manual")

    return started
