from random import Random

import pytest
from support import GAMES, SKIRMISH, flat

import kwdsl


def lines(card):
    return {line.text: line for reason in card.reasons for line in reason.walk()}


def line_with(card, words):
    return next(line for text, line in lines(card).items() if words in text)


def test_a_card_gives_the_modifier_of_a_figure_and_where_supply_is_cut(scene):
    ring = [f"place {unit} in {at}" for unit, at in (("C-29", 2013), ("C-31", 2015))]
    state = scene("movement", "un", "place US-3 in 2014", *ring).state
    card = state.why("US-3")
    assert (card.verdict, card.value) == ("value", "US-3")
    assert card.summary.startswith("US-3, the US 3rd")
    attack = line_with(card, "Attack 8")
    assert [(one.text[:10], one.rule.number) for one in attack.reasons] == [("16, halved", "7.7")]
    assert state.why(attack.questions[0]).value == 8
    assert any("C-29" in one.text or "C-31" in one.text for one in line_with(card, "In supply: no").reasons)


def test_a_card_says_what_a_piece_can_do_now_and_later(scene):
    state = scene("movement", "communist", "place C-29 in 2015", "place C-31 in 2013").state
    card = state.why("c-29")
    assert f"may now move C-29 to any of {len(state.choices('move C-29 to'))} hexes" in flat(card)
    assert "`attack` in the Combat Phase" in flat(card)
    moved = line_with(state.apply("move C-29 to 2014").why("C-29"), "can do nothing with it now")
    assert "C-29 has already used `move` in this phase" in moved.reasons[0].text
    assert moved.reasons[0].rule.number == "6.4"


def test_a_side_that_is_not_to_act_is_not_told_what_is_legal(scene):
    card = scene("movement", "communist", "place C-29 in 2015").state.why("C-29", "un")
    assert " to act." in str(card)
    assert "may now" not in str(card)


def test_a_hidden_piece_is_called_so(scene):
    card = scene("movement", "communist", "place C-29 in 2015", "place US-2, ROK-8 in 2114").state.why("2114")
    assert "and a hidden unit (2114/2)." in flat(card)


def test_a_truth_that_a_rule_denies_is_told_by_that_rule():
    card = kwdsl.load("korean-war").start().why("NK-10-Div")
    assert line_with(card, "Supply does not affect").reasons[0].text.startswith("Turns 1 and 2 have no depots")


def test_a_hex_gives_its_pieces_its_hexsides_and_the_attack_on_it(scene):
    card = scene("combat", "communist", "place C-29 in 2115", "place CW-29 in 2215").state.why("2215")
    assert line_with(card, "Here: CW-29").questions == ("CW-29",)
    assert "2115" in line_with(card, "Hexsides: river").text
    assert "may now attack 2215 with C-29" in flat(card)


def test_a_rulebook_without_wording_gets_a_card_from_its_attributes(write):
    rules = (SKIRMISH / "game.kw").read_text("utf-8")
    for sheet in SKIRMISH.glob("*.csv"):
        write(f"bare/{sheet.name}", sheet.read_bytes())
    state = kwdsl.load(write("bare/game.kw", rules).parent).start()
    piece = next(piece for piece in state.view().pieces if piece.name == "Able")
    assert f"strength: {piece.attributes['strength']}" in flat(state.why("Able")).lower()
    assert f"It is in {piece.place}" in flat(state.why("Able"))
    assert state.why("outcome").rules


def test_a_handle_gets_the_card_of_what_is_known(skirmish):
    state = skirmish('rule H "Hidden."\n    hide all but side, place of unit from enemy(unit.side)\n').start()
    handle = next(piece.name for piece in state.view().pieces if piece.hidden)
    card = state.why(handle)
    assert (card.verdict, [rule.label for rule in card.rules]) == ("unknown", ["H"])
    assert handle in card.summary
    assert "Strength" not in str(card)


def test_the_outcome_of_a_running_game_is_its_standing(skirmish):
    state = skirmish().start()
    assert list(lines(state.why("outcome"))) == [line.text for line in state.view().standing] != []


def test_a_long_card_is_cut_to_a_screen_and_full_has_it_all(skirmish):
    card = skirmish('describe unit: card "Fact {n}." for n in 1 to 40').start().why("Able")
    assert len(card.text().splitlines()) <= 24
    assert "Fact 40." in card.text(full=True)


def test_the_terminal_says_how_to_ask_further(run):
    run("new", SKIRMISH, "game.json")
    assert "`Able.strength`" in run("why", "game.json", "Able").partition("Ask further with")[2]
    assert "Standing:" in run("show", "game.json")


@pytest.mark.parametrize("game", GAMES)
def test_cards_fit_a_screen_and_their_questions_are_answered(game):
    random, state = Random(3), kwdsl.load(game).start()
    for count in range(90):
        if state.actor is None:
            break
        if count % 15 == 0:
            piece = random.choice([piece for piece in state.view().pieces if piece.place])
            for card in map(state.why, (piece.name, piece.place)):
                assert 1 < len(card.text().splitlines()) <= 24
                for question in [one for line in lines(card).values() for one in line.questions][:8]:
                    if not question.split()[0].isalpha():
                        assert state.why(question).verdict in ("value", "unknown"), question
        state = state.apply(state.sample(random))


def test_a_card_has_no_filler():
    state = kwdsl.load("fire-and-ice").start("chinese-intervention")
    assert "On the counter" not in str(state.why("RoK-1"))  # It shows only its type.
    depot = str(kwdsl.load("korean-war").start().why("NK-Depot-1"))
    assert "steps lost" not in depot and "amalgamate" not in depot


@pytest.mark.parametrize("is_on", [True, False])
def test_a_card_tells_of_a_later_action_only_if_its_option_is_on(skirmish, is_on):
    book = skirmish("""
        while long_game
            rule R "In a long game a company may rest before its side fights."
                action rest(unit in fielded(actor))
                before combat: side may rest
    """)
    assert ("`rest`" in flat(book.start(options={"long_game": is_on}).why("Able"))) == is_on
