from itertools import count

import pytest
from support import ROOT

from kwdsl.trials.profile import Cost, Profile
from kwdsl_interpreter.meter import Meter

GAME = """\
game "Sums"
sides red
rule 1 "Red names a number, ten times."
    action name(n: number in 1 to 40)
    sequence
        for turn in 1 to 10: red must name
rule 2 "Only the last will do."
    forbid name when n is less than 40
"""


def test_a_ban_is_reported_by_its_rule_file_and_line_with_what_to_do(run, write):
    path = write("sums.kw", GAME)
    report = run("profile", path, "--decisions", 20, "--json")
    (ban,) = (cost for cost in report["costs"] if cost["kind"] == "ban")
    assert (ban["rule"], ban["file"], ban["line"], ban["name"]) == ("2", str(path), 8, "name")
    assert ban["uses"] >= 36  # After nine decisions in ten, all forty are tried to see that one is legal.
    assert "each candidate for `n`" in ban["advice"]
    assert sum(cost["share"] for cost in report["costs"]) + report["referee"] == pytest.approx(1)
    assert f"Rule 2 [{path}:8]" in run("profile", path, "--decisions", 20, "--top", 8)


def test_an_unknown_bot_is_refused(run, write):
    assert "There is no bot 'clever'" in run("profile", write("sums.kw", GAME), "--bot", "clever", status=2)


def test_a_clause_is_not_charged_for_those_that_it_uses_even_if_they_fail():
    meter = Meter(count().__next__)

    def outer():
        meter.enter("inner")
        raise ValueError

    with pytest.raises(ValueError):
        meter.timed("outer", outer)()
    meter.timed("later", lambda: None)()
    assert {key: one.seconds for key, one in meter.accounts.items()} == {None: 2, "outer": 1, "inner": 1, "later": 1}


def test_small_shares_are_summed_unless_they_are_asked_for(run, write, monkeypatch):
    def cost(rule, share):
        return Cost(kind="ban", name="", rule=rule, file="f", line=1, share=share, uses=1, text="", advice="")

    costs = cost("1", 0.5), cost("2", 0.02), cost("3", 0.01)
    found = Profile(decisions=1, per_second=1, costs=costs, referee=0.47)
    monkeypatch.setattr("kwdsl.trials.profile.profile", lambda *args, **named: found)
    shown = run("profile", write("sums.kw", GAME))
    assert "Rule 1 " in shown and "Rule 2 " not in shown and "3%  2 other clauses" in shown
    assert "Rule 3 " in run("profile", "sums.kw", "--top", 3)


def test_a_cost_in_the_library_is_not_blamed_on_the_designer_who_adds_nothing_to_it(run, write):
    rule = 'rule H1 "x"\n    add count of (each hex where hex is woods and hex.units is {}) to allowance'
    path = write("v.kw", f'variant "V" of "{ROOT}/rulebooks/common/examples/field.kw"\n{rule}\n')
    costs = {cost["name"]: cost for cost in run("profile", path, "--decisions", 20, "--json")["costs"]}
    assert "the library's own, in common/movement" in costs["march"]["text"]
    assert costs["march"]["advice"] == "There is no line of yours to change."
    assert costs["allowance"]["advice"] == "Your part in it is in rule H1."
