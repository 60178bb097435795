import re
from random import Random

import pytest
from support import GAMES, SKIRMISH, flat, labels, play

import kwdsl
from kwdsl.api.rulebook import rules_of


@pytest.fixture(scope="module")
def opening(ebb):
    return ebb.start()


@pytest.fixture(scope="module")
def combat(opening):
    return play(opening, "move C-189 to 2115", "done")


@pytest.fixture(scope="module")
def pyongyang():
    return kwdsl.load("drive-on-pyongyang").start()


def offered(answer):
    return [question for reason in answer.reasons for question in reason.questions]


@pytest.mark.parametrize("question", ["move C-115", "why can't C-115 move?", "C-115 move", "Can c-115 move"])
def test_a_piece_that_cannot_move_at_all_is_given_the_rule(opening, question):
    answer = opening.why(question)
    assert (answer.legal, labels(answer)[0]) == (False, "3.4 frozen")
    assert answer.reading == ("" if question == "move C-115" else "move C-115")


def test_a_half_built_action_gives_what_may_finish_it_and_is_not_called_legal(opening, combat):
    answer = opening.why("move C-189")
    assert sorted(answer.value) == sorted(choice.word for choice in opening.choices("move C-189 to"))
    assert (answer.legal, "2115" in str(answer), bool(answer.rules)) == (None, True, True)
    assert combat.why("attack 2116").value == ["C-189"]
    assert "2116" in combat.why("can C-189 attack").value


def test_a_half_built_action_in_another_phase_is_told_when_it_is_offered(opening):
    answer = opening.why("attack 2116")
    assert (answer.legal, "Combat Phase" in flat(answer), bool(answer.rules)) == (False, True, True)


def test_a_hex_with_no_attacker_beside_it_is_given_the_rule_that_the_nearest_breaks(scene):
    answer = scene(
        "combat", "communist", "place C-29 in 2010", "place C-31 in 2115", "place Tk in 2116", "place CW-29 in 3020"
    ).state.why("attack 3020")
    assert (answer.legal, "10.2" in labels(answer)) == (False, True)


@pytest.mark.parametrize(
    "question",
    ["attack 2116 from 2115", "can C-189 attack CW-29", "C-189 attacks 2116", "is attack 2116 from 2115 legal"],
)
def test_an_attack_may_be_put_in_other_ways(combat, question):
    answer = combat.why(question)
    assert (answer.legal, answer.reading, answer.question) == (True, "attack 2116 with C-189", question)
    assert answer.text().startswith("Read as `attack 2116 with C-189`.")


@pytest.mark.parametrize(
    ("question", "reading", "value"),
    [
        ("C-189 is in supply", "supplied(C-189)", True),
        ("C-189 is not in supply", "not supplied(C-189)", False),
        ("why isn't C-189 in supply?", "not supplied(C-189)", False),
        ("is the Chinese 189th Division in supply", "supplied(C-189)", True),
        ("the attack factor of C-189", "attack_factor(C-189)", 6),
        ("what is C-189's attack factor", "attack_factor(C-189)", 6),
        ("the attack factor of C-189 is 7", "attack_factor(C-189) is 7", False),
        ("Attack_Factor(c-189)", "attack_factor(C-189)", 6),
        ("is 2115 in the UN zone of control", "2115 in zone(un)", True),
        ("what is the weather", "sky", "overcast"),
    ],
)
def test_a_phrase_is_read_as_its_expression(opening, question, reading, value):
    answer = opening.why(question)
    assert (answer.reading, answer.value) == (reading, value)


@pytest.mark.parametrize("question", ["is C-189 OOS", "C-189 is out of supply", "C-189 is not OOS"])
def test_a_synonym_that_may_be_an_opposite_gets_a_sentence_and_no_plain_yes(opening, question):
    assert opening.why(question).summary == "C-189 is in supply."


def test_a_word_of_the_game_is_given_its_rule_and_a_question(opening):
    answer = opening.why("oos")
    assert answer.rules[0].number == "7.1"
    assert opening.why(offered(answer)[0]).value is True


def test_full_names_and_case(pyongyang):
    assert pyongyang.why("US 1st Armored Division").value == "US-1-Arm"
    assert pyongyang.why("MePPs").value == 200


def test_a_name_of_several_hexes_offers_each(opening):
    answer = opening.why("Seoul")
    assert (answer.verdict, offered(answer)) == ("ambiguous", ["2121", "2220", "2221"])


@pytest.mark.parametrize("question", ["atack factor of C-189", "move C-1899", "what about the supply of C-189 today"])
def test_a_question_with_no_reading_is_offered_others_that_work(opening, question):
    answer = opening.why(question)
    assert answer.verdict == "malformed"
    assert {opening.why(other).verdict for other in offered(answer)} == {"value"}


def test_ask_and_play_take_only_their_own_forms(opening):
    with pytest.raises(kwdsl.UsageError):
        opening.ask("C-189 is in supply")
    with pytest.raises(kwdsl.IllegalAction):
        opening.apply("C-189 move to 2115")


def test_a_hidden_piece_is_not_known_by_its_full_name_nor_given_its_handle(skirmish):
    rules = 'rule H "Hidden."\n    hide all but side, place of unit from enemy(unit.side)\n'
    state = skirmish(f'{rules}describe unit: synonym "Company {{unit}} of the line"\n').start()
    everyone = state.view("referee").pieces
    own, enemy = (
        next(p.name for p in everyone if (p.attributes["side"] == state.actor) is is_own) for is_own in (True, False)
    )
    assert state.why(f"company {own} of the line").value == own
    for question in (f"company {enemy} of the line", f"can {enemy} move", f"can {own} attack {enemy}"):
        answer = state.why(question)
        assert (answer.verdict, re.search(r"\w/\d", str(answer))) == ("unknown", None)


def test_the_command_says_how_it_was_read(run):
    run("new", SKIRMISH, "game.json")
    assert run("why", "game.json", "can", "Able", "move", "--json")["reading"] == "move Able"


@pytest.mark.parametrize("game", GAMES)
def test_the_phrases_of_definitions_that_answers_print_can_be_asked_back(game):
    book, random = kwdsl.load(game), Random(7)
    formulas = [f for f in rules_of(book).program.formulas.values() if f.reads and not f.occasions]
    whole = [f.reads for f in formulas if all(f"{{{p.name}}}" in f.reads for p in f.parameters)]
    names = "|".join(re.sub(r"\\\{\w+\\\}", r"[\\w-]+", re.escape(reads)) for reads in whole)
    printed = re.compile(rf"([\w-]+ is (in|among) )?({names})( is [\w-]+)?")
    state, earlier, asked = book.start(), [], set()
    for count in range(150):
        state = state if state.actor else book.start()
        action = str(state.sample(random))
        if state.actor != "chance":
            if count % 5 == 0 and len(asked) < 25:
                facts = (
                    reason.text
                    for question in (action, *earlier[-1:])
                    for top in state.why(question, "referee").reasons
                    if not top.figure  # A battle's figures are those of a position that is still to come.
                    for reason in top.walk()
                )
                new = [text for text in facts if text not in asked and printed.fullmatch(text.replace(" not ", " "))]
                for text in new[:3]:
                    asked.add(text)
                    answer = state.why(text, "referee")
                    questions = offered(answer) if answer.verdict == "ambiguous" else [text]
                    assert True in [state.why(question, "referee").value for question in questions], text
            earlier.append(action)
        state = state.apply(action)
    assert asked or not whole
