"""Every example in the docs runs."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from support import ROOT, SKIRMISH, rasteriser
from typer.testing import CliRunner

import kwdsl
from kwdsl.authoring.check import check
from kwdsl.authoring.examples.suite import run_examples
from kwdsl.cli.app import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("rulebooks/*/README.md"))]
TUTORIAL, RECIPES = ROOT / "docs/tutorial.md", ROOT / "docs/recipes.md"
POSITIONS, LIBRARY = ROOT / "docs/positions.md", ROOT / "docs/library.md"


def blocks(language, starting=""):
    pattern = re.compile(rf"^```{language}\n({re.escape(starting)}.*?)^```", re.MULTILINE | re.DOTALL)
    pages = [page for page in PAGES if page not in (TUTORIAL, RECIPES, POSITIONS, LIBRARY)]
    found = ((page, text) for page in pages for text in pattern.findall(page.read_text(encoding="utf-8")))
    return [pytest.param(text, id=f"{page.stem}-{index}") for index, (page, text) in enumerate(found)]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("text", blocks("python"))
def test_python_runs(text):
    if "pettingzoo" in text and sys.version_info >= (3, 15):
        pytest.importorskip("pettingzoo", reason="PettingZoo does not yet install on this Python")
    if "cairosvg" in text:
        rasteriser()
    names = {}
    exec(text, names)
    assert names["kwdsl"] is kwdsl


@pytest.mark.parametrize("text", blocks("kw"))
def test_rules_compile_and_their_examples_pass(write, text):
    path = write("v.kw", f'variant "Mine" of "{SKIRMISH}"\n{text}')
    own = [result for result in run_examples(path).examples if result.file == str(path)]
    assert [str(result.failure) for result in own if result.failure] == []
    assert len({result.title.partition(": ")[0] for result in own}) == text.count('example "')


@pytest.mark.parametrize("text", blocks("sh", "kwdsl"))
def test_commands_succeed(text):
    for line in text.splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:])
        assert result.exit_code == 0, result.output


@pytest.mark.parametrize("text", blocks("text", "$ kwdsl"))
def test_shown_output_is_what_is_printed(text):
    for command, shown in re.findall(r"^\$ kwdsl (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        assert CliRunner().invoke(app, shlex.split(command)).output.startswith(shown)


def follow(text):
    """Does what a reader would, block by block, in one folder.

    A fence that says `file=NAME` is saved as that file, and one that says `append=NAME` is added to it. Any other `kw`
    block is the body of `mine.kw`, a variant of Ebb & Flow. Commands in `sh` must succeed. Those in `text` must
    print what is shown, where a line of `…` stands for any lines.
    """
    fences = re.findall(r"^```(\w+)(?: (file|append)=(\S+))?\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert 2 * len(fences) == text.count("```")
    for language, how, name, body in fences:
        if how:
            Path(name).parent.mkdir(exist_ok=True)
            before = Path(name).read_text(encoding="utf-8") + "\n" if how == "append" else ""
            Path(name).write_text(before + body, encoding="utf-8")
        elif language == "kw":
            Path("mine.kw").write_text(f'variant "Mine" of ebb-and-flow\n\n{body}', encoding="utf-8")
            results = run_examples("mine.kw", own=True)
            assert [str(result.failure) for result in results.examples if result.failure] == []
            assert (results.passed > 0, results.unexercised, check("mine.kw")) == (True, (), [])
        elif language == "sh":
            test_commands_succeed(body)
        else:
            assert (language, body[:8]) == ("text", "$ kwdsl ")
            for command, shown in re.findall(r"^\$ kwdsl (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                printed = CliRunner().invoke(app, shlex.split(command)).output
                lines = (r"(?:.*\n)*" if line.strip() == "…" else re.escape(line) for line in shown.splitlines(True))
                assert re.fullmatch("".join(lines), printed), f"kwdsl {command} printed:\n{printed}"


def test_a_position_can_be_set_up_as_the_page_says():
    follow(POSITIONS.read_text(encoding="utf-8"))


def test_the_game_on_the_library_page_can_be_built():
    follow(LIBRARY.read_text(encoding="utf-8"))
    assert [check(name) for name in ("game.kw", "chits.kw", "cards.kw", "blocks.kw")] == [[]] * 4


def test_the_tutorial_can_be_followed():
    follow(TUTORIAL.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "recipe", RECIPES.read_text(encoding="utf-8").split("\n## ")[1:], ids=lambda recipe: recipe.partition("\n")[0]
)
def test_a_recipe_works(recipe):
    follow(recipe)


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    def is_good(file, anchor):
        target = page.parent / (file or page.name)
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not is_good(*link)] == []


def test_the_reference_names_every_keyword():
    grammar = re.sub(r"//.*", "", (ROOT / "grammar/kw.lark").read_text(encoding="utf-8"))
    reference = " ".join((ROOT / "docs/language.md").read_text(encoding="utf-8").split())
    words = {word for phrase in re.findall(r'"([a-z][a-z ]*)"', grammar) for word in phrase.split()}
    assert sorted(word for word in words if not re.search(rf"\b{word}\b", reference)) == []


def test_the_python_page_names_every_public_name():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in kwdsl.__all__ if not re.search(rf"\b{name}\b", page, re.IGNORECASE)] == []
