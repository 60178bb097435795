"""Edits of a position. Skirmish's rules give the expected values, or the few rules that a test adds to them."""

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.api.rulebook import rules_of

ARRIVALS = """
rule A "A company takes the hex that it enters."
    state hex.owner: side
    after unit enters hex: set hex.owner to unit.side
rule B "Entering 0301 scores a point."
    state points: number = 0
    after unit enters hex when hex is 0301: set points to points + 1
rule C "Entering 0401 takes a die, and marks the hex first."
    state hex.marked: truth = no
    after unit enters hex when hex is 0401
        set hex.marked to yes
        roll hazard on d6
rule D "Entering 0501 wins."
    after unit enters hex when hex is 0501: unit.side wins
rule E "Procedures."
    procedure bonus(amount: number): set points to points + amount
    procedure gamble: roll luck on d6
    after attack: do bonus(0)
    after attack when points is 99: do gamble
rule F "A company that began the phase in the woods stays there."
    forbid move when (unit.hex is woods) at start of movement
"""


@pytest.fixture
def start(write):
    return kwdsl.load(write("arrivals.kw", f'variant "Arrivals" of "{SKIRMISH}"\n{ARRIVALS}')).start()


def value(state, expression):
    return state.ask(expression, "referee").value


def test_a_placed_piece_takes_its_hex_and_the_same_side_is_still_to_act(start):
    state = start.edit("place Yoke in 0201")
    assert (value(state, "Yoke.hex"), value(state, "0201.owner")) == ("0201", "blue")
    assert (state.actor, state.phase, value(start, "Yoke.hex")) == ("red", start.phase, "0502")


@pytest.mark.parametrize(
    ("edit", "rule", "cause"),
    [
        ("place Able in 0301", "B", "more than hexes"),
        ("place Able in 0401", "C", "a die"),
        ("move Able to 0401", "C", "a die"),
        ("place Able in 0501", "D", "end the game"),
    ],
)
def test_a_rule_that_is_not_carried_out_is_named_and_leaves_no_trace(start, edit, rule, cause):
    with pytest.raises(kwdsl.DoubtfulEdit) as caught:
        start.edit(edit)
    (caveat,) = caught.value.caveats
    assert caveat.startswith(f"Rule {rule} was not carried out") and cause in caveat
    state = start.edit(edit, force=True)
    assert value(state, "Able.hex.owner is red and points is 0 and not 0401.marked") is True
    assert state.actor == "red"


def test_move_and_do_have_their_whole_effect(start):
    assert value(start.edit("move Able to 0301; do bonus(4)"), "points") == 5
    assert start.edit("move Able to 0501").outcome.winner == "red"


def test_only_an_invariant_that_the_edit_breaks_needs_force(start):
    with pytest.raises(kwdsl.DoubtfulEdit, match=r"breaks rule 5.*0102"):
        start.edit("place Baker in 0102")
    stacked = start.edit("place Baker in 0102", force=True)
    assert value(stacked.edit("set points to 1"), "count of 0102.units") == 2
    assert value(start.edit("place Baker in 0102", "place Able in 0103"), "Able.hex") == "0103"


def test_a_placed_piece_has_been_there_since_the_phase_began_and_a_moved_one_has_not(start):
    assert [rule.label for rule in start.edit("place Able in 0303").why("move Able to 0302").rules] == ["F"]
    assert start.edit("move Able to 0303").why("move Able to 0302").legal


def test_begin_at_goes_forward_and_back_and_forgets_who_has_moved(start):
    later = start.apply("move Able to 0101").edit("begin at combat when turn is 2 and side is blue")
    assert (later.actor, later.phase, value(later, "turn")) == ("blue", ("Combat",), 2)
    assert [action.text for action in later.actions()] == ["done"]
    assert later.apply("done").outcome is not None
    again = later.edit("begin at movement")
    assert (again.actor, value(again, "turn")) == ("red", 1) and again.why("move Able to 0102").legal


def test_an_edit_in_the_middle_of_a_battle_leaves_the_die_awaited(start):
    fighting = start.edit("begin at combat", "place Able in 0402").apply("attack Yoke with Able")
    assert value(fighting.edit("place Baker in 0101").apply("roll 6"), "Yoke in casualties") is True


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("place Abel in 0101", r"Edit 2: .*Abel.*\n    place Abel in 0101\n {10}\^{4}\n.*Able"),
        ("plce Able in 0101", "Did you mean place"),
        ("place Able in 0909", "no hex 0909"),
        ("place Able", "ends too soon"),
        ("set long_game to yes", "options are chosen"),
        ("set Able.strength to 9", "A variant changes"),
        ("set turn to 2", "begin at PHASE when turn is"),
        ("set points to red", "number"),
        ("set die to 3", "No attack is under way"),
        ("do bonsu(1)", "bonus"),
        ("do gamble", "a die or a draw"),
        ("begin at combt", "combat"),
        ("begin at combat when turn is 9", "never comes"),
        ("move Able to 0501; set points to 1", "game is over"),
        ('play "done"', "not an edit"),
    ],
)
def test_a_bad_edit_says_where_and_why(start, edit, message):
    with pytest.raises(kwdsl.UsageError, match=message):
        start.edit("set points to 1", edit)


def test_the_program_is_left_as_it_was():
    book = kwdsl.load(SKIRMISH)
    program = rules_of(book).program
    blocks, attributes = program.blocks, dict(program.attributes)
    state = book.start().edit("place Able in 0101", "begin at combat")
    assert (program.blocks, program.attributes) == (blocks, attributes)
    assert state == book.start().edit("begin at combat; place Able in 0101")


def test_a_piece_that_is_called_by_its_name_has_its_id_suggested(skirmish):
    book = skirmish(
        'rule G "Guns."\n    piece gun from "guns.csv"\n        name: text\n',
        guns="id,name\nG1,1st Heavy Battery\nG2,21st Heavy Battery\n",
    )
    with pytest.raises(kwdsl.UsageError, match=r"For 1st heavy battery, write `G1`\.$"):
        book.start().edit("place 1st heavy battery in 0101")
    with pytest.raises(kwdsl.UsageError, match="For Heavy Battery, write `G1` or `G2`"):
        book.start().edit("place Able, Heavy Battery in 0101")
