"""What `check` says of faults that play would meet, and what it leaves alone. mistakes/ has the wording."""

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.authoring.check import check

PAR = "value par = 1", "forbid move when par is 0"


@pytest.fixture
def variant(write):
    def written(*clauses):
        body = "".join(f"    {line}\n" for clause in clauses for line in clause.splitlines())
        return write("v.kw", f'variant "Test" of "{SKIRMISH}"\nrule H1 "x"\n{body}')

    return written


@pytest.mark.parametrize(
    ("one", "other", "clashes"),
    [
        ("when turn is 1", "when turn is 1", True),
        ("when turn is 1", "", True),
        ("when turn is at least 1", "when turn is more than 1", True),
        ("when turn in {1, 2}", "when turn is 2 and Able in 0101", True),
        ("unless turn is 1", "when turn is 2", True),
        ("when turn is 1 or Able in 0101", "when Able in 0101", True),
        ("when turn is 1", "when turn is 2", False),
        ("when turn is 1", "unless turn is 1", False),
        ("when turn is at most 1", "when turn is more than 1", False),
        ("when turn is 1", "when Able in 0101", False),
        ("when no", "", False),
        ("when turn is 1 despite H1", "", False),
    ],
)
def test_two_sets_clash_if_one_never_applies_without_the_other(variant, one, other, clashes):
    found = check(variant(*PAR, f"set par to 3 {one}", f"set par to 5 {other}"))
    assert ["both set par" in warning.message for warning in found] == ([True] if clashes else [])


def test_sets_that_agree_do_not_clash(variant):
    assert check(variant(*PAR, "set par to 3", "set par to 1 + 2")) == []


def test_sets_that_meet_on_a_step_name_it(variant):
    sets = ("set toll to 2 when stream between from and to", "set toll to 3 when to is 0302")
    (found,) = check(variant("value toll(from: hex, to: hex) = 1", *sets, "forbid march when toll(from, to) is 3"))
    assert "both set toll(0202, 0302)" in found.message


@pytest.mark.parametrize(
    ("clauses", "said"),
    [
        (("set par to 3", "set par to 5", *PAR), "Lines 3 and 4 of rule H1 both set par"),
        (("instead of movement: red wins", "instead of movement: blue wins"), "Lines 3 and 4 of rule H1 both apply"),
    ],
)
def test_rules_that_fail_the_check_still_load_and_play_names_both_lines(variant, clauses, said):
    book = kwdsl.load(variant(*clauses))
    with pytest.raises(kwdsl.RulebookError, match=said):
        book.start()


@pytest.mark.parametrize(
    "loop",
    [
        "repeat until n is 3: set n to n + 1",
        "repeat until n is 3: do bump",
        "repeat until n is 3: red may nudge",
        "repeat until n is 3: set m to m + 1",
        "repeat until n is 3: move Able to 0101",
        "repeat until Able in 0101: red may move",
        "repeat until count of 0101.units is 1: red may move",
        "repeat until move happened this game: red may move",
        "repeat until no: end game",
        "repeat until no: red may yield",
        "repeat until yes: set m to 1",
        "roll die on d6\n    repeat until die is 6: roll die on d6",
    ],
)
def test_a_loop_with_a_way_out_is_left_alone(variant, loop):
    found = check(
        variant(
            "state n: number = 0",
            "state m: number = 0",
            "procedure bump: set n to n + 1",
            "action nudge: do bump",
            "action yield: blue wins",
            "after m changes: do bump",
            "after unit enters hex: do bump",
            f"procedure circle\n    {loop}",
            "after combat: do circle",
        )
    )
    assert [warning.message for warning in found if "never ends" in warning.message] == []


def chain(length):
    links = [f"define d{n + 1} = d{n} + 1" for n in range(length - 1)]
    return ["define d0 = turn", *links, f"forbid move when d{length - 1} is 0"]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_chain_that_is_too_long_gets_the_same_error_from_check_and_from_play(variant, order):
    path = variant(*order(chain(600)))
    with pytest.raises(kwdsl.RulebookError) as checked:
        check(path)
    with pytest.raises(kwdsl.RulebookError) as played:
        kwdsl.load(path).start()
    (found,) = checked.value.diagnostics
    assert played.value.diagnostics == [found]
    assert "nested too deeply" in found.message
    assert found.excerpt.strip() == "define d599 = d598 + 1"


def test_a_long_chain_that_can_be_played_is_only_warned_of(variant):
    path = variant(*chain(60))
    assert ["through 60 of them" in warning.message for warning in check(path)] == [True]
    assert kwdsl.load(path).start().ask("d59").value == 60
