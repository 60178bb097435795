"""The language reference shows every construct, in examples that run."""

import re

import pytest
from support import ROOT, SKIRMISH

from kwdsl.authoring.examples.suite import run_examples
from kwdsl.compiler.syntax.lark_tables import parser

REFERENCE = (ROOT / "docs/language.md").read_text(encoding="utf-8")
MAPS = (ROOT / "docs/maps.md").read_text(encoding="utf-8")
HEADING = f'variant "Mine" of "{SKIRMISH}"\n'


def fenced(opening, text=REFERENCE):
    return re.findall(rf"^```{opening}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_every_construct_and_keyword_stands_in_an_example():
    built, seen = parser(), {"question"}
    games = (SKIRMISH / "game.kw", ROOT / "examples/classics/tic-tac-toe.kw")
    for text in (HEADING, *(path.read_text(encoding="utf-8") for path in games), *fenced("kw[^\n]*", REFERENCE + MAPS)):
        seen |= {tree.data for tree in built.lark.parse(text.rstrip() + "\n", start="file").iter_subtrees()}
        seen |= {token.type for token in built.lark.parse_interactive(text, start="file").exhaust_lexer()}
    constructs = {rule.alias or rule.origin.name for rule in built.lark.rules if rule.alias or not rule.options.expand1}
    assert sorted(name for name in constructs - seen if not name.startswith("_")) == []
    assert sorted(word for name, word in built.spelled.items() if name not in seen) == []


@pytest.mark.parametrize(("sheet", "text"), fenced(r"kw with (\S+)"))
def test_an_example_with_a_sheet_passes(write, sheet, text):
    write(sheet, fenced(f"csv {sheet}")[0])
    results = run_examples(write("v.kw", HEADING + text), own=True)
    assert ([str(one.failure) for one in results.examples if one.failure], results.passed) == ([], 1)


def test_the_summary_fits_a_page_and_names_every_clause_and_statement():
    summary = (ROOT / "docs/summary.md").read_text(encoding="utf-8")
    groups = ("_item", "_declaration", "_extension", "_attachment", "_statement", "_effect")
    rules = parser().lark.rules
    members = {rule.expansion[0].name for rule in rules if rule.origin.name in groups}
    first = {parser().spelled.get(rule.expansion[0].name) for rule in rules if rule.origin.name in members}
    assert sorted(word for word in first - {None} if f"{word} " not in summary) == []
    assert summary.partition("## Reading a rule")[0].count("\n") <= 80
