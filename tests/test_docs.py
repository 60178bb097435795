"""Every example in the docs runs."""

import re
import shlex

import pytest
from support import ROOT, SKIRMISH
from typer.testing import CliRunner

import kwdsl
from kwdsl.authoring.examples import run_examples
from kwdsl.cli.app import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("rulebooks/*/README.md"))]


def blocks(language, starting=""):
    pattern = re.compile(rf"^```{language}\n({re.escape(starting)}.*?)^```", re.MULTILINE | re.DOTALL)
    found = ((page, text) for page in PAGES for text in pattern.findall(page.read_text(encoding="utf-8")))
    return [pytest.param(text, id=f"{page.stem}-{index}") for index, (page, text) in enumerate(found)]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("text", blocks("python"))
def test_python_runs(text):
    names = {}
    exec(text, names)
    assert names["kwdsl"] is kwdsl


@pytest.mark.parametrize("text", blocks("kw"))
def test_rules_compile_and_their_examples_pass(write, text):
    path = write("v.kw", f'variant "Mine" of "{SKIRMISH}"\n{text}')
    own = [result for result in run_examples(path).examples if result.file == str(path)]
    assert [str(result.failure) for result in own if result.failure] == []
    assert len(own) == text.count('example "')


@pytest.mark.parametrize("text", blocks("sh", "kwdsl"))
def test_commands_succeed(text):
    for line in text.splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:])
        assert result.exit_code == 0, result.output


@pytest.mark.parametrize("text", blocks("text", "$ kwdsl"))
def test_shown_output_is_what_is_printed(text):
    for command, shown in re.findall(r"^\$ kwdsl (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        assert CliRunner().invoke(app, shlex.split(command)).output.startswith(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_names_every_keyword():
    grammar = re.sub(r"//.*", "", (ROOT / "grammar/kw.lark").read_text(encoding="utf-8"))
    reference = " ".join((ROOT / "docs/language.md").read_text(encoding="utf-8").split())
    words = {word for phrase in re.findall(r'"([a-z][a-z ]*)"', grammar) for word in phrase.split()}
    assert sorted(word for word in words if not re.search(rf"\b{word}\b", reference)) == []


def test_the_python_page_names_every_public_name():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in kwdsl.__all__ if not re.search(rf"\b{name}\b", page, re.IGNORECASE)] == []
