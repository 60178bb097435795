"""When `diff` says that a variant's `set` may clash with its base's."""

import pytest
from support import SKIRMISH

from kwdsl.authoring.diff.comparison import Comparison

BASE = """
game "G"
language 1
sides red, blue
option mud "Mud."
rule 1 "Play."
    state turn: number = 1
    value par = 1
    sequence
        if par is 0: red wins
scenario early by default "Early."
    rule S1 "Par is two at first, in the mud."
        set par to 2 when mud and turn is at most 2
scenario late "Late."
"""


@pytest.mark.parametrize(
    ("heading", "clause", "clashes"),
    [
        ("while yes", "set par to 10", True),
        ("while scenario is early", "set par to 10 when turn is 2", True),
        ('scenario mine "Mine."', "set par to 10", False),
        ("while scenario is late", "set par to 10", False),
        ("while scenario is not early", "set par to 10", False),
        ("while not mud", "set par to 10", False),
        ("while yes", "set par to 10 when turn is 3 or turn is 4", False),
        ("while yes", "set par to 2", False),
        ("while yes", "set par to 10 despite S1", False),
        ("while yes", "set par to 10 despite 1", True),
        ("while yes", "set par to 10\n        waive S1", False),
        ("repeal S1\nwhile yes", "set par to 10", False),
    ],
)
def test_only_a_set_that_can_apply_with_another_may_clash(write, heading, clause, clashes):
    write("base/game.kw", BASE)
    path = write("v.kw", f'variant "V" of "base"\n{heading}\n    rule H1 "x"\n        {clause}\n')
    effects = [effect for rule in Comparison(path).changes().rules for effect in rule.bears_on]
    assert (("may clash with another `set` of par", "S1") in effects) == clashes


def test_wording_is_reported_as_wording_and_never_as_play(run, write):
    write(
        "v.kw",
        f"""
        variant "V" of "{SKIRMISH}"
        replace describe move: log "Off goes {{unit}}."
        describe red: title "the Reds"
        describe routed, casualties, turn, attack, attack.die, movement: title "something else"
        """,
    )
    found = run("diff", "v.kw", "--effort", 150, "--json")
    assert (found["rules"], found["cells"], found["position"]) == ([], [], None)
    assert [(one["change"], one["topic"], one["line"]) for one in found["wording"][:2]] == [
        ("removed", "move", "log"),
        ("added", "move", "log"),
    ]
    assert '+ move: log "Off goes {unit}."' in run("diff", "v.kw", "--effort", 0)
