"""The library's examples, its page in the manual, and the games and starters that are built on it."""

import re
from functools import cache
from pathlib import Path

import pytest
from support import ON_THE_LIBRARY, ROOT

from kwdsl.authoring.examples.suite import run_examples
from kwdsl.authoring.formatter import formatted
from kwdsl.authoring.library import mechanics
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.trials.mutants import ATTACHED
from kwdsl.trials.pinning import mutate
from kwdsl.trials.soak import soak

COMMON = ROOT / "rulebooks/common"
EXAMPLES = sorted((COMMON / "examples").glob("*.kw"))


@cache
def pinned_by(path):
    """The results of a file's examples, and the lines of the library that they pin."""
    assembly = compile_sources(gather(path)).assembly
    own = [one for one in assembly.clauses if one.node.span.layer == path.stem and one.node.keyword in ATTACHED]
    results = mutate(path, own=True, among=[path.name])
    unpinned = {one.text for one in results.unpinned_clauses}
    return results, {one.node.text for one in own if not any(text.startswith(one.node.text) for text in unpinned)}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_of_the_mechanics_pass(path):
    results, _ = pinned_by(path)
    assert [str(one.failure) for one in results.examples if one.failure] == []
    assert results.passed > 0


def test_every_mechanic_has_examples_and_each_of_its_clauses_is_pinned_by_one():
    taken = {f"common/{Path(name).stem}" for path in EXAMPLES for name in gather(path).common.files}
    advice = {"common/field_doctrine", "common/card_doctrine"}  # These are tested in tests/doctrine.
    assert {one.name for one in mechanics()} - taken == advice
    pinned = {text for path in EXAMPLES for text in pinned_by(path)[1]}
    unpinned = {one.text for path in EXAMPLES for one in pinned_by(path)[0].unpinned_clauses if "(from " in one.text}
    only_for_speed = "forbid attack unless exposed(actor, defenders)"
    assert {text.rpartition(" (from ")[0] for text in unpinned} - pinned == {only_for_speed}


def test_each_file_is_formatted_and_named_after_its_mechanic():
    for one in mechanics():
        assert one.text.startswith(f"mechanic {one.name.removeprefix('common/')} ")
        assert formatted(one.text + "\n") == one.text + "\n"


def test_the_manual_has_a_row_for_each_mechanic_with_its_figures():
    page = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    for one in mechanics():
        assert f"\n| `{one.name.removeprefix('common/')}` |" in page
        assert [name for name in re.findall(r"given (\w+)", one.text) if f"`{name}" not in page] == []


@pytest.mark.parametrize("game", ON_THE_LIBRARY, ids=lambda game: Path(game).name)
def test_a_game_is_short_and_soaks_clean(game, tmp_path):
    lines = (line.strip() for line in Path(game, "game.kw").read_text(encoding="utf-8").splitlines())
    assert len([line for line in lines if line and not line.startswith(("#", "rule ", "|", '"'))]) <= 60
    assert soak(game, folder=tmp_path, games=1, decisions=40).findings == ()


@pytest.mark.parametrize("starter", ["hexes", "cards", "blocks"])
def test_a_starter_is_clean_and_its_examples_pass(run, starter):
    run("init", "my-game", "--starter", starter)
    assert "has no errors." in run("check", "my-game")
    assert "already formatted" in run("fmt", "my-game", "--check")
    results = run_examples("my-game")
    assert (results.passed > 5, results.failed, results.unexercised) == (True, 0, ())


def test_an_unknown_starter_is_refused_before_anything_is_written(run, tmp_path):
    assert "Did you mean blocks" in run("init", "my-game", "--starter", "block", status=2)
    assert not (tmp_path / "my-game").exists()
