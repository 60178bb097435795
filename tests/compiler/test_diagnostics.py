"""Small wrong programs. In each, « marks where the caret must point."""

import pytest
from lark import Lark

import kwdsl
from kwdsl.compiler.parser import grammar_text

TABLE = "table t\n        | die | a |\n"
CLAUSES = [
    ("«forbd move", "`forbd` cannot stand here.", "Did you mean forbid?"),
    ("forbid move when turn «>= 2", "Comparisons are written in words, not with >=.", "Write `is at least`."),
    ("forbid move when turn is«", "This line ends too soon.", ""),
    ("forbid move when «(turn is 1", "This ( is never closed.", ""),
    ('ruling «"No end', "This text has no closing quote on its line.", ""),
    ("after move\n        «plcae unit in 0101", "No line can start with `plcae`.", "Did you mean place"),
    ("forbid «mvoe", "There is no action or route named mvoe.", "Did you mean move?"),
    ("forbid move when «trun is 1", "There is no value named trun.", "Did you mean turn?"),
    ("forbid move when «turn-1 is 1", "Nothing is named turn-1.", "put spaces round the minus sign"),
    ("forbid move when unit.«strenght is 1", "A unit has no strenght.", "Did you mean strength?"),
    ("forbid move when «turn", "This is a number, but a condition (yes or no) is needed here.", ""),
    ("forbid move when «unit.side is 3", "A side is never a number.", ""),
    ("forbid move when unit.side is «green", "green is not a known side.", ""),
    ("forbid move when unit.hex is «wood", "There is no sort of hex named wood.", "Did you mean woods?"),
    ("forbid move when unit.hex is «0909", "There is no hex 0909 on the board.", ""),
    ("forbid move when «shifts is 1", "shifts has a value only during attack.", "Put this under `in attack`."),
    ("forbid move when count of «fielded is 1", "fielded needs to be told what it is about.", "Write fielded(side)."),
    ("forbid move when «cost(0101) is 1", "cost takes 2 values, not 1.", "Write cost(from, to)."),
    ("forbid move when unit did move this «trun", "There is no phase, step, procedure or action named trun.", ""),
    ("forbid move with «side", "This action is not made with any side.", ""),
    ("allow move despite «4 strem", "There is no rule named 4 strem.", "Did you mean 4 stream"),
    ("add 1 to «turn", "turn is a state, not a value.", ""),
    ("set «fielded to {}", "fielded is a definition, which no rule can change.", "`value`"),
    ("value v = 1 then round up\n    «add 1 to v", "v has no stage at which to add.", "Add `then add`"),
    ("value «last_turn = 3", "last_turn is already declared, at", "`replace`"),
    ("define «a = b\n    define b = a", "a depends on itself.", ""),
    ("add «last_turn to last_turn", "last_turn depends on itself: last_turn → last_turn.", ""),
    ("forbid move when «can move", "move depends on itself", ""),
    ("after move: set «unit.strength to 9", "unit.strength cannot be changed in play.", "Only a `state`"),
    ("after move: set «long_game to yes", "long_game cannot be changed in play.", ""),
    ("after move: do «attack", "attack is an action, which a side chooses.", ""),
    ("after move\n        «otherwise: red wins", "`otherwise` must follow", ""),
    ("after move: red must pay 2 «coins", "Nothing is offered for coins.", ""),
    ("«offer move", "This offer is made to no decision.", ""),
    ("«put movement before combat", "movement must stand after combat", ""),
    ('action go(a: hex, b: hex) reads «"go {b} to {a}"', "The text must name a and b once each, in that order.", ""),
    ("action go(«n: number)", "It is not clear what n is chosen from.", ""),
    ('after any phase: phase «"Again": red wins', "would be opened again inside itself", ""),
    ("replace value «last_trun = 3", "There is no value named last_trun.", "Did you mean last_turn?"),
    (
        TABLE + "        | 1-2 | 1 |\n        | «4 | 2 |",
        "There is a gap between the rows 1-2 and 4.",
        "`rounding down`",
    ),
    (TABLE + "        | 1-3 | 1 |\n        | «3-6 | 2 |", "The row 3-6 overlaps 1-3", ""),
    (TABLE + "        | «1 | 1 | 2 |", "This row has 3 cells, but there are 2 headings.", ""),
    (
        TABLE + "        | 1 | 1 |\n        | 2 | «l |\n        | 3 | 2 |",
        "Each other cell of this column is a number",
        "",
    ),
    (TABLE + "        | 1 | «2-Jan |", "a spreadsheet has turned into a date", ""),
    ("table t\n        | terrain | a |\n        | «open | 1 |", "The table has no row for woods.", ""),
    (
        "table t\n        | x | red |\n        | 1 | 1 |\n    forbid move when t[1, «actor] is 1",
        "has no column for blue.",
        "",
    ),
    ('table t from «"../units.csv"', "cannot be found.", "only files in its own folder"),
]
ITEMS = [
    ("«forbid move", "This affects play, so it must stand in a rule.", ""),
    ('rule «7 "Again."\n    skip combat', "There is already a rule 7", "short name"),
    ("repeal «77", "There is no earlier rule named 77.", ""),
    ("language «2", "This is written in language 2", ""),
    ("«use common/zoens", "There is no common file named common/zoens.", ""),
    (
        'rule H1 "x"\n    «forbid move despite H2\nrule H2 "y"\n    allow move despite H1',
        "in a circle: H1 → H2 → H1",
        "",
    ),
    ('rule H1 "x"\n        skip combat\n«    skip movement', "This line does not line up", ""),
]


@pytest.mark.parametrize(("text", "message", "help"), [(f'rule H1 "x"\n    {t}', m, h) for t, m, h in CLAUSES] + ITEMS)
def test_a_mistake_gets_its_place_its_cause_and_a_suggestion(skirmish, tmp_path, text, message, help):
    with pytest.raises(kwdsl.RulebookError) as caught:
        skirmish(text.replace("«", ""))
    found, before = caught.value.diagnostics[0], text[: text.index("«")].split("\n")
    assert message in found.message
    assert help in found.help
    assert str(found).startswith(f"{tmp_path / 'v.kw'}:{len(before) + 1}:{len(before[-1]) + 1}: error: ")


@pytest.mark.parametrize("clause", ["forbd move", "forbid move when trun is 1"])
def test_one_run_reports_several_faults_each_with_a_caret(skirmish, clause):
    with pytest.raises(kwdsl.RulebookError) as caught:
        skirmish("".join(f'rule H{n} "x"\n    {clause}\n' for n in (1, 2, 3)))
    assert [found.line for found in caught.value.diagnostics] == [3, 5, 7]
    excerpt, caret = str(caught.value).split("\n")[1:3]
    assert excerpt[caret.index("^") : caret.rindex("^") + 1] in ("forbd", "trun")


def test_a_fault_is_not_repeated_for_what_rests_on_it(skirmish):
    with pytest.raises(kwdsl.RulebookError) as caught:
        skirmish('rule H1 "x"\n    define a = trun\n    define b = a + 1\n    forbid move when b is a')
    assert len(caught.value.diagnostics) == 1


def test_a_missing_game_suggests_the_nearest():
    with pytest.raises(kwdsl.RulebookError, match="Did you mean ebb-and-flow"):
        kwdsl.load("ebb-and-flo")


def test_the_grammar_has_no_conflicts():
    assert Lark(grammar_text(), parser="lalr", start=["file", "question"], strict=True).rules
