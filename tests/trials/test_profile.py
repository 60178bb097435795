from itertools import count

import pytest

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
    assert f"Rule 2 [{path}:8]" in run("profile", path, "--decisions", 20)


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
