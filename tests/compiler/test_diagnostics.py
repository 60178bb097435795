"""Each file in mistakes/ has a snapshot of its message beside it. KWDSL_SNAPSHOTS=write renews them, to be read."""

import os
import re
from itertools import count
from pathlib import Path

import pytest
from lark import Lark
from support import SKIRMISH

import kwdsl
from kwdsl.authoring.check import check
from kwdsl.compiler.syntax.lark_tables import grammar_text

MISTAKES = Path(__file__).parent / "mistakes"
JARGON = (
    r"\b(_[A-Z]+|__\w+|[LR](PAR|SQB|BRACE)|None|NoneType|True|False|str|int|dict|tuple|frozenset|Token|Tree|\w+Error)\b"
)


@pytest.mark.parametrize("path", sorted(MISTAKES.glob("*.kw")), ids=lambda path: path.stem)
def test_a_mistake_gets_its_place_its_cause_and_a_suggestion(path):
    try:
        found = check(path)
    except kwdsl.RulebookError as error:
        found = error.diagnostics
    text = "".join(f"{one}\n" for one in found[:3]).replace(f"{MISTAKES}/", "").replace(f"{SKIRMISH.parent}/", "")
    if os.environ.get("KWDSL_SNAPSHOTS") == "write":
        path.with_suffix(".txt").write_text(text, encoding="utf-8")
    assert text == path.with_suffix(".txt").read_text(encoding="utf-8")
    assert found[0].severity == ("warning" if path.stem.startswith("warn-") else "error")
    ours = " ".join(f"{one.message} {one.help}" for one in found)
    assert [word[0] for word in re.finditer(JARGON, ours) if word[0] not in path.read_text(encoding="utf-8")] == []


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
    """As in the real parser, no two terminals have one priority, so Lark need not prove that they do not collide."""
    serial = count()

    def ranked(terminal):
        terminal.priority = next(serial)

    assert Lark(grammar_text(), parser="lalr", start=["file", "question"], strict=True, edit_terminals=ranked).rules


def test_a_variant_in_its_games_folder_is_told_how_to_name_the_game(write):
    write("pass/game.kw", 'game "Pass"\nsides red\nrule 1 "x"\n    sequence: red wins\n')
    with pytest.raises(kwdsl.RulebookError, match=r'in quotes, and starts from the folder .* is "game.kw"'):
        check(write("pass/dug-in.kw", 'variant "Dug in" of pass\n'))
    assert check(write("pass/dug-in.kw", 'variant "Dug in" of "game.kw"\n')) == []


@pytest.mark.parametrize(
    "use",
    [
        "after taking_losses when result is Pinned: attacker wins",
        "state unit.fears: outcome = Ar\n    after taking_losses when result in defenders.fears: attacker wins",
    ],
)
def test_results_are_not_idle_if_all_but_one_are_named_or_an_attribute_can_match_them(write, use):
    text = (MISTAKES / "warn-idle-results.kw").read_text(encoding="utf-8")
    text = text.replace("../../../examples", SKIRMISH.parent.as_posix())
    found = check(write("v.kw", f"{text}    {use}\n"))
    assert [one.message for one in found if "No rule names" in one.message] == []
