"""The TextMate grammar keeps up with the language, and the extension's files fit together."""

import json
import re
from pathlib import Path

from kwdsl.compiler.syntax.lark_tables import parser
from kwdsl_interpreter.ir.wording import Aspect

FOLDER = Path(__file__).parents[2] / "grammar/editors/vscode"
GRAMMAR = json.loads((FOLDER / "kw.tmLanguage.json").read_text(encoding="utf-8"))
KEYWORDS = {text for text in parser().spelled.values() if text[0].isalpha()}


def listed_in(name):
    groups = re.findall(r"\(((?:[a-z|]|\\s\+)+)\)", GRAMMAR["repository"][name]["match"])
    return [phrase.replace(r"\s+", " ") for group in groups for phrase in group.split("|")]


def test_its_keywords_are_the_grammars():
    assert {*listed_in("clause"), *listed_in("keyword"), *listed_in("constant")} == KEYWORDS
    assert {*listed_in("declaration"), *listed_in("reference")} <= KEYWORDS


def test_each_keyword_is_matched_whole_and_never_inside_a_name():
    for name in ("clause", "keyword", "constant"):
        pattern = re.compile(GRAMMAR["repository"][name]["match"])
        assert [pattern.match(phrase)[0] for phrase in listed_in(name)] == listed_in(name)
        assert [word for word in listed_in(name) if " " not in word and pattern.search(f"{word}-1 x.{word}")] == []


def test_the_extension_names_files_and_patterns_that_exist():
    package = json.loads((FOLDER / "package.json").read_text(encoding="utf-8"))
    (language,), (grammar,) = package["contributes"]["languages"], package["contributes"]["grammars"]
    assert (grammar["language"], grammar["scopeName"]) == (language["id"], GRAMMAR["scopeName"])
    assert json.loads((FOLDER / grammar["path"]).read_text(encoding="utf-8")) == GRAMMAR
    assert (
        json.loads((FOLDER / language["configuration"]).read_text(encoding="utf-8"))["comments"]["lineComment"] == "#"
    )
    assert (FOLDER / package["main"]).is_file()
    assert set(re.findall(r'"include": "#(\w+)"', json.dumps(GRAMMAR))) == set(GRAMMAR["repository"])


def test_the_word_of_a_line_of_wording_is_coloured_only_before_its_text():
    pattern = re.compile(GRAMMAR["repository"]["remark"]["match"])
    assert set(listed_in("remark")) == set(Aspect)
    assert pattern.search('    card "x"')[1] == pattern.search('describe unit: card "x"')[1] == "card"
    assert not pattern.search("    card is drawn") and not pattern.search('piece card "x"')
