"""The builders of the syntax tree agree with the grammar, and with the annotations of the nodes that they build."""

import re
from functools import cache
from types import UnionType
from typing import get_args, get_origin, get_type_hints

import pytest
from support import ROOT

from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.build import BUILDERS
from kwdsl.compiler.syntax.lark_tables import parser
from kwdsl.compiler.syntax.parse import parse_question, parse_text

ABSTRACT = {ast.Node, ast.Token, ast.ClauseBase}
CLASSES = {found for found in vars(ast).values() if isinstance(found, type) and issubclass(found, ast.Node)} - ABSTRACT


@pytest.fixture(scope="module")
def nodes():
    """Those of the language reference and two small games, which tests/test_reference.py holds to use every rule."""
    reference = (ROOT / "docs/language.md").read_text(encoding="utf-8")
    texts = re.findall(r"^```kw[^\n]*\n(.*?)^```", reference, re.MULTILINE | re.DOTALL)
    texts.append('variant "Mine" of skirmish')
    texts += re.findall(r"^```kw game\n(.*?)^```", (ROOT / "docs/maps.md").read_text(encoding="utf-8"), re.M | re.S)
    for path in ("examples/skirmish/game.kw", "examples/classics/tic-tac-toe.kw"):
        texts.append((ROOT / path).read_text(encoding="utf-8"))
    return [node for text in texts for item in parse_text("text", text) for node in item.walk()]


def conforms(value, annotation):
    if get_origin(annotation) is tuple:
        return isinstance(value, tuple) and all(conforms(member, get_args(annotation)[0]) for member in value)
    if isinstance(annotation, UnionType):
        return any(conforms(value, choice) for choice in get_args(annotation))
    return isinstance(value, annotation)


def test_each_rule_of_the_grammar_has_a_builder():
    rules = {rule.alias or rule.origin.name for rule in parser().lark.rules if rule.alias or not rule.options.expand1}
    assert {name for name in BUILDERS if name.islower()} == {name for name in rules if not name.startswith("_")}


def test_each_class_of_node_is_built(nodes):
    assert {type(node) for node in nodes} == CLASSES


def test_each_field_holds_what_its_annotation_says(nodes):
    hints = cache(get_type_hints)
    for node in nodes:
        for name, value in node.fields():
            assert conforms(value, hints(type(node))[name]), f"{type(node).__name__}.{name} in `{node.text}`"


def test_each_class_of_clause_is_in_the_union():
    assert {found for found in CLASSES if issubclass(found, ast.ClauseBase)} == set(get_args(ast.Provision))


def test_a_walk_meets_each_node_before_its_children_from_left_to_right():
    question = parse_question("question", "lesser(a.b,  2) is  not c")
    assert [node.text for node in question.walk() if not isinstance(node, ast.Token)] == [
        "lesser(a.b, 2) is not c",
        "lesser(a.b, 2)",
        "a.b",
        "a",
        "2",
        "c",
    ]
    assert question.children() == [question.left, question.right]
    assert question.relation is ast.Relation.IS_NOT
