"""What a designer is told about a small game of his own, built on the library."""

import pytest
from support import flat, labels, play

import kwdsl
from kwdsl.authoring.examples.suite import run_examples
from kwdsl_interpreter.english import doing

GAME = """
game "Wells"
language 1
sides caravan "The Caravan", raiders "The Raiders"

rule 1 "The map and the counters."
    board of flat hexes, even columns lower labelled "xxyy" sized 4 by 4
    piece unit
        side: side
        strength: number
        movement: number = 5
        start: hex
        | id   | side    | strength | start |
        | Salt | caravan | 1        | 0101  |
        | Bows | caravan | 3        | 0404  |
        | Hawk | raiders | 3        | 0102  |
        | Kite | raiders | 3        | 0401  |
    use common/armies
    use common/deployment

rule 2 "There are two turns."
    use common/alternating_turns with last_turn = 2
    use common/movement

rule 3 "No stacking."
    use common/stacking

rule 4 "Each unit drinks after its side's turn. A dry one has half its allowance, rounded up."
    state unit.water: number = 1
    after player_turn: for unit in forces(side): set unit.water to 0
    divide allowance by 2 rounded up when unit.water is 0

rule 5 "A raider may foul its hex."
    state hex.fouled: truth = no
    action foul(unit in forces(actor)): set unit.hex.fouled to yes
    offer foul in movement_phase
    forbid foul unless unit.side is raiders

rule 6 "Every attack drives the defender back."
    use common/attacks
    kind outcome: Dr
    table crt rounding down
        | die | 1:1 |
        | 1-6 | Dr  |
    use common/odds_combat
    use common/retreats with defenders_retreat = result is Dr

rule 7 "The Raiders win in the end."
    after final_count: raiders wins

show hex as "Fouled well" with badge "X" when hex is fouled
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("wells") / "game.kw"
    path.write_text(GAME, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def start(path):
    return kwdsl.Game.new(kwdsl.load(path), dice="manual")


@pytest.fixture(scope="module")
def raiding(start):
    """The Raiders' first Movement Phase."""
    return play(start, "done", "done")


@pytest.fixture
def variant(path, write):
    return lambda text: write("v.kw", f'variant "V" of "{path}"\n{text}\n')


def test_a_modifier_rounds_only_where_it_applies_and_after_the_others_of_its_stage(variant):
    rules = """
rule H "Thirds and halves."
    multiply allowance by 1/2 when unit is Kite
    multiply allowance by 2/3 rounded down when unit is Hawk
    multiply allowance by 3 when unit is Bows
example "E"
    set Salt.water to 0
    set Bows.water to 0
    expect allowance(Salt) is 3 and allowance(Bows) is 8 and allowance(Kite) is 5/2 and allowance(Hawk) is 3"""
    assert run_examples(variant(rules), own=True).passed == 1


def test_a_rounded_modifier_is_used_in_play_and_explained(raiding):
    assert "÷2 by rule 4" in (text := flat(raiding.why("allowance(Bows)"))) and "2 1/2 is rounded up to 3" in text
    assert "5, halved and rounded up" in flat(raiding.why("Bows"))
    again = play(raiding, "done", "done").state
    assert again.why("move Bows to 0203").legal and again.why("move Bows to 0103").legal
    assert not again.why("move Bows to 0201").legal


def test_an_untimely_verb_is_refused_for_its_phase_and_no_piece_is_made_up(raiding):
    text = flat(raiding.why("attack"))
    assert "Not now. It is offered in the Combat Phase" in text and "still to come" in text and "Salt" not in text
    assert "Salt belongs to The Caravan, and it is for The Raiders to act" in flat(raiding.why("attack with Salt"))


def test_a_side_may_have_an_article_and_be_plural(raiding):
    assert "The game is waiting for The Raiders" in flat(raiding.why("attack"))
    assert "the Raiders units on the map" in flat(raiding.why("forces(raiders)"))
    assert raiding.do("foul Hawk").log()[-1].story[0].text == "The Raiders play `foul Hawk`."
    names = ["Red", "The Axis", "Allies", "House of Commons", "Knights of Malta"]
    assert [doing(name, "win").split()[-1] for name in names] == ["wins", "wins", "win", "wins", "win"]


def test_a_card_has_the_designers_own_attributes_until_he_writes_one(raiding, variant):
    assert "strength: 3" in (card := flat(raiding.why("Hawk"))) and "Water: 1. Movement allowance 5." in card
    assert "Fouled." in flat(raiding.do("foul Hawk").why("0102"))
    own = kwdsl.load(variant('describe unit: card "A counter."')).start()
    assert "A counter." in (card := flat(own.why("Hawk"))) and "Water" not in card


def test_the_state_of_a_piece_tells_its_changes(raiding):
    assert "At action 2, 1 → 0 by rule 4" in flat(raiding.why("Salt.water"))
    text = flat(play(raiding, "done", "attack Salt with Hawk", "roll 1", "retreat Salt to 0201").why("Hawk.fought"))
    assert "no → yes by rule 6" in text


def test_the_past_of_a_piece_that_can_be_hidden_is_told_only_to_its_owner(variant):
    rules = 'rule H "Fog."\n    hide water of unit from enemy(unit.side) when unit.water is 1'
    game = play(kwdsl.Game.new(kwdsl.load(variant(rules))), "done", "done")
    assert ["At action" in flat(game.why("Salt.water", side=side)) for side in ("caravan", "raiders")] == [True, False]


def test_the_text_map_lists_its_badges(raiding, run):
    raiding.do("foul Hawk").save("g.json")
    assert "\nFouled well [X]: 0102\n" in run("show", "g.json")


def test_a_battle_is_asked_for_by_name(raiding):
    assert "There has been no battle lately" in raiding.why("battle").summary
    found = play(raiding, "done", "attack Salt with Hawk", "roll 1").why("the last battle")
    assert (found.reading, found.value) == ("result", "Dr")


def test_a_failing_example_ends_with_its_log(variant):
    lines = """example "E"
    begin at combat_phase when side is raiders
    place Salt in 0101
    place Hawk in 0102
    place Kite in 0201
    play "attack Salt with Hawk", "roll 1"
    expect Salt in 0101"""
    (result,) = run_examples(variant(lines), own=True).examples
    assert "The log ends: | Hawk attacks Salt in 0101." in (text := flat(result.failure))
    assert "| Salt is eliminated." in text


def test_a_refusal_does_not_cite_the_list_of_counters(start, raiding):
    stacked = play(start, "move Salt to 0202").why("move Bows to 0202")
    assert labels(stacked) == ["3"] and "no room for Bows [3]" in flat(stacked)
    assert "among the hexes" not in flat(stacked)
    apart = flat(raiding.do("done").why("attack Salt with Kite"))
    assert "Kite is not next to Salt [6]" in apart and "[1]" not in apart


@pytest.mark.parametrize("side", ["caravan", "raiders"])
def test_an_action_with_no_legal_instance_is_listed_for_nobody(start, raiding, side):
    assert ["foul UNIT" in game.state.view(side).decision.forms for game in (start, raiding)] == [False, True]


def test_the_first_word_of_a_longer_verb_stands_for_it(variant):
    rules = 'rule H "Wells."\n    action dig(unit in forces(actor)) reads "dig a well with {unit}"'
    rules += "\n    offer dig in movement_phase"
    state = kwdsl.load(variant(rules)).start()
    assert state.why("dig").summary == state.why("dig a well").summary and "Salt or Bows" in state.why("dig").summary
    rules += '\n    action trench reads "dig in deep"\n    offer trench in movement_phase'
    found = kwdsl.load(variant(rules)).start().why("dig")
    assert (found.verdict, [one.questions for one in found.reasons]) == (
        "ambiguous",
        [("dig a well",), ("dig in deep",)],
    )


def test_a_verb_is_understood_though_a_field_has_the_same_name(variant):
    rules = 'rule H "Wells."\n    event pour(well: hex)\n    action dig reads "well sinking"'
    rules += "\n    offer dig in movement_phase"
    found = kwdsl.load(variant(rules)).start().why("well")
    assert (found.verdict, found.reading) == ("legal", "well sinking")
