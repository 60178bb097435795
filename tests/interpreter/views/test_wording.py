"""`describe`: how its lines are chosen and filled in."""

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl_interpreter.views.wording import FAILED


def status(book, side=None):
    return [line.text for line in book.start().view(side).status]


def test_a_decision_has_its_question_and_its_answers_in_words(skirmish):
    state = skirmish('describe attack: grave "Think twice, {actor}."').start()
    assert (state.decision.prompt, state.decision.decline) == (
        "Move any of your companies, Red?",
        "End the movement phase",
    )
    (move,) = state.decision.offers
    assert (move.name, move.title, move.grave) == ("move", "Move", "") and move.help.startswith("Spend up to three")


def test_the_last_line_that_applies_is_used(skirmish):
    book = skirmish("""
        describe movement
            question "First?"
            question "Second, {actor}?" when actor is blue
    """)
    assert book.start().decision.prompt == "First?"
    assert book.start().apply("done").decision.prompt == "Second, Blue?"


def test_a_question_sees_what_the_offer_fills_in_and_what_is_owed(skirmish):
    book = skirmish("""
        rule T "x"
            action salute(unit, count: number in 1 to 2) reads "salute {count}"
            action pay_toll
            offer pay_toll for 1 tolls
            before movement
                red must salute(Able)
                red must pay 2 tolls
        describe salute
            question "Salute {unit}?"
            question "This needs {count}, which is not chosen yet."
        describe tolls: question "Pay {owed} toll(s)."
    """)
    state = book.start()
    assert (state.decision.prompt, state.decision.decline) == ("Salute Able?", None)
    state = state.apply("salute 1")
    assert [state.decision.prompt, state.apply("pay_toll").decision.prompt] == ["Pay 2 tolls.", "Pay 1 toll."]


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ('"{fielded(red)} (is|are) here, {Able} too"', ["Able and Baker are here, Able too"]),
        ('"{{Able}} (is|are) here"', ["Able is here"]),
        ('"+{turn}, +{-turn}, +{0} (reduced)"', ["+1, -1, +0 (reduced)"]),
        ('"{n} box(es)" for n in 1 to 3 unless n is 2', ["1 box", "3 boxes"]),
        ('"a"\n        "b {turn}"', ["a b 1"]),
        ('"never" when turn is 2', []),
    ],
)
def test_a_text_is_filled_in(skirmish, line, texts):
    assert status(skirmish(f"replace describe game\n    track {line}\n")) == texts


def test_a_line_says_how_to_ask_about_its_figures(skirmish):
    book = skirmish("""
        replace describe game
            define mine = fielded(red)
            track "{unit}: {unit.strength} of {count of mine}" for unit in mine
    """)
    first = book.start().view().status[0]
    assert (first.key, first.questions) == ("Able", ("Able.strength", "count of (fielded(red))"))
    assert [book.start().why(question).value for question in first.questions] == [3, 2]


def test_a_line_that_rests_on_a_secret_is_left_out(skirmish):
    book = skirmish("""
        rule S "x"
            hide strength of unit from enemy(unit.side)
        replace describe game: track "{unit} has {unit.strength}" for unit in {Able, Yoke}
        describe movement: question "Able is strong." when Able.strength is 3
    """)
    assert (status(book, "red"), status(book, "referee")) == (["Able has 3"], ["Able has 3", "Yoke has 1"])
    assert [book.start().view(side).decision.prompt for side in book.sides] == ["Able is strong.", "Red may move."]


def test_a_pieces_text_is_what_play_cannot_change_and_is_hidden_with_it(skirmish):
    book = skirmish("""
        rule S "x"
            hide strength of unit from enemy(unit.side)
        replace describe unit
            card "Its strength is {unit.strength}."
            card "It leads." when unit is Able
            card "It stands in {unit.hex}."
    """)

    def texts(side):
        return [piece.text for piece in book.start().view(side).pieces if piece.name in ("Able", "Yoke")]

    able, yoke = ("Its strength is 3.", "It leads."), ("Its strength is 1.",)
    assert (texts("red"), texts("blue"), texts("referee")) == ([able, ()], [(), yoke], [able, yoke])


def test_a_line_that_fails_says_where_and_play_goes_on(skirmish):
    (line,) = status(skirmish('replace describe game: track "{1 / (turn - 1)}"'))
    assert line.startswith(f"{FAILED} v.kw:2.")


def test_a_variant_adds_to_lists_and_describes_itself(skirmish):
    book = skirmish('describe game\n    about "Mine."\n    track "More"\n')
    assert status(book) == ["Turn 1 of 2", "More"]
    assert book.descriptions[0].startswith("Two companies a side") and book.descriptions[1] == "Mine."


def test_a_variant_may_take_away_what_its_base_describes(write):
    rules = 'rule T "x"\n    define toll = 1\ndescribe game: track "Toll: {toll}"\n'
    base = write("base.kw", f'variant "Base" of "{SKIRMISH}"\n{rules}')
    assert status(kwdsl.load(base)) == ["Turn 1 of 2", "Toll: 1"]
    assert status(kwdsl.load(write("top.kw", 'variant "Top" of "base.kw"\nrepeal T\n'))) == ["Turn 1 of 2"]


def test_a_title_is_used_for_a_word_and_an_overlay(skirmish):
    book = skirmish("""
        define near(side) = fielded(side).hex
        describe near: overlay "Next to {side}"
        describe woods: title "Deep forest"
    """)
    view = book.start().view()
    assert (view.titles["woods"], [one.title for one in view.overlays]) == ("Deep forest", ["Next to {side}"])


def test_a_released_rulebook_may_use_the_keyword_as_a_name(write):
    game = """
        game "G"
        sides describe, other
        rule 1 "x"
            action wait
            sequence
                step one: other may wait
                describe may wait
                step two: other may wait
                describe wins
    """
    state = kwdsl.load(write("g.kw", game)).start().apply("done")
    assert (state.actor, state.apply("done").apply("done").outcome.winner) == ("describe", "describe")
