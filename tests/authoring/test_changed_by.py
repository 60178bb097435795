"""A rule is shown with the rules that change it, and with the meaning of the names that it uses."""

import re

import pytest
from support import ROOT

import kwdsl
from kwdsl.authoring import listing
from kwdsl.authoring.glossary import glossary
from kwdsl.authoring.lookup import look_up
from kwdsl.authoring.manual.page import manual

GAME = """
    game "Changes"
    sides red, blue
    rule 1 "A unit moves as far as its pace."
        board of flat hexes, even columns lower labelled "xxyy" sized 3 by 3
        piece unit
            | id   |
            | Able |
        value pace(unit) reads "the pace of {unit}" = 2 then subtract then divide
        route march(unit) from unit.hex within pace(unit)
        route dash like march
        action move(unit, path: path along march(unit) or dash(unit)): move unit along path
        sequence
            place Able in 0101
            red may move
    rule 2 "Mud slows."
        subtract 1 from pace when unit in 0202
    rule 3 lake "Nobody enters the lake."
        forbid march when to is 0303  # This says nothing of pace.
    rule 4 "But a dash may, at full pace."
        allow dash when pace(unit) is 2 despite 3 lake
    rule 5 "Moving wins."
        after move: red wins
    rule 6 "Whoever is in the lake loses."
        whenever Able in 0303: blue wins
    doctrine D1 "Move."
        score move by 1
"""


@pytest.fixture
def game(write):
    return write("game.kw", GAME)


def test_each_name_has_the_other_rules_that_change_it(game):
    (entry,) = look_up(game, (), "1")
    changed = {term.name: term.changed_by for term in entry.declares if term.changed_by}
    assert changed == {"pace": ("2",), "march": ("3 lake",), "dash": ("3 lake", "4"), "move": ("5",)}
    assert [rule.label for rule in entry.changed_by] == ["2", "3 lake", "4", "5"]
    assert "  The value pace is changed by:\n    rule 2: Mud slows." in "\n".join(listing.in_full([entry], {}))


def test_a_rule_has_the_names_that_it_uses_but_not_those_of_its_prose(game):
    assert [term.name for term in look_up(game, (), "3")[0].uses] == ["march"]
    lines = list(listing.in_full(look_up(game, (), "4"), {}))
    assert "    pace(unit): the pace of {unit} (rule 1, changed by 2)" in lines
    assert "<code>pace(unit)</code>: the pace of {unit}" in manual(game)


@pytest.mark.parametrize("game", kwdsl.games())
def test_a_comment_that_says_what_changes_a_name_lists_just_those_rules(game):
    terms = glossary(kwdsl.load(game), "")
    for path in (ROOT / "rulebooks" / game).glob("*.kw"):
        text = re.sub(r"\n *# (?=[^`])", " ", path.read_text("utf-8"))
        for name, told in re.findall(r"`(\w+)` is changed by (.*)", text):
            changers = {label.split()[0] for term in terms if term.name == name for label in term.changed_by}
            assert set(re.findall(r"\d+\.\d[\d.]*\w?(?<!\.)", told)) == changers, f"{path.name}: {name}"


def test_a_name_is_never_explained_by_another_thing_of_the_same_name(write):
    more = """
    rule 7 "Units tire."
        state unit.losses: number = 0
        procedure rest(unit): set unit.losses to 0
        action tire(unit): do rest(unit)
        offer tire for 1 losses
    rule 8 "A field, an account and a keyword have the names of a route, a value, a state and an action."
        after tire
            fix dash = 1
            fix pace = dash
            red must pay pace losses
            move unit to 0101
    rule 9 "These are the things themselves."
        after move when unit.losses is pace(unit) and dash(unit) reaches 0202: do rest(unit)
    """
    game = write("game.kw", GAME + more)
    assert [term.name for term in look_up(game, (), "8")[0].uses] == ["tire"]
    assert [term.name for term in look_up(game, (), "9")[0].uses] == ["move", "unit.losses", "pace", "dash", "rest"]
