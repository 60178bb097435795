"""A derivation leads with what changed the figure, and tells the battle that it belongs to."""

import re

from support import flat, play

import kwdsl
from kwdsl_interpreter.fitting import Branch, fitted


def test_the_most_wanted_lines_are_kept_with_their_ancestors():
    deep = Branch(["deep"], 1)
    roots = [Branch(["root"], 1, [Branch(["a"], 2), Branch(["b"], 2, [deep]), Branch(["c"], 3)])]
    assert [fitted(roots, room) for room in (2, 3, 4)] == [
        ["root", "c"],
        ["root", "a", "b"],
        ["root", "a", "b", "deep"],
    ]


def test_a_battle_is_told_with_its_place_figures_modifiers_and_losses(ebb):
    game = play(kwdsl.Game.new(ebb, dice="manual"), "move C-189 to 2115", "done", "attack 2116 with C-189", "roll 1")
    text = game.why("result").text()
    for part in ("C-189 attacks 2116", "6 against 6", "by rule 10.9 terrain", "rolls 1", "must lose 2 steps"):
        assert part in flat(text)
    assert len(text.splitlines()) <= 24 and not re.search(r"[a-z]_[a-z]", text)


def test_a_result_that_is_not_settled_is_not_taken_from_the_battle_before(skirmish):
    book = skirmish("""
        rule R "x"
            begin at combat when side is red
                place Able in 0302
                place Yoke in 0303
                place Zebra in 0503
            action rally
            before attack: actor may rally
    """)
    game = play(kwdsl.Game.new(book, dice="manual"), "attack Yoke with Able", "done", "roll 1", "done")
    assert game.why("result").value == "repulsed"
    game = game.do("attack Able with Yoke")
    assert (game.why("result").verdict, game.why("result").summary) == (
        "unknown",
        "The result of this attack is not settled yet. A decision comes first: play or suppose an answer to it, or"
        " `done` to decline.",
    )
    assert game.why("column").summary.endswith("If every option that is left is declined, it will be 1:2.")


def test_a_modifier_that_a_shortage_brought_to_nothing_is_shown(skirmish):
    book = skirmish("""
        rule G1 "Guns add their number."
            value guns = 5 then limit
            value punch = 1
            add guns to punch
        rule G2 "Without shells, guns are worth nothing."
            limit guns to at most 0 when turn is 1
        rule G3 "Reserves add their number."
            add 0 to punch
    """)
    text = flat(book.start().why("punch"))
    assert "+0 by rule G1" in text and "at most 0 by rule G2 (house): Without shells" in text and "G3" not in text


def test_each_change_of_a_state_is_given_with_its_cause(skirmish):
    book = skirmish("""
        rule P "Points are counted."
            state side.points: number = 0
            procedure gain(side, points: number): set side.points to side.points + points
            before combat: do gain(side, 2)
        describe gain: news "{side} gains {points} for reaching the combat phase."
    """)
    text = flat(kwdsl.Game.new(book).do("done").why("red.points"))
    assert "At action 1, 0 → 2 by rule P" in text and "Red gains 2 for reaching the combat phase." in text


def test_a_stored_supply_status_shows_the_line_as_it_would_be_now(write):
    """5.1: a depot that can trace a line to a source is not isolated."""
    beside = "first of (each hex in neighbours(first of sources(nk)) where hex not in sources(nk))"
    rules = f'rule V "x"\n    begin at operations_sequence: place NK-Depot-1 in {beside}\n'
    why = kwdsl.load(write("v.kw", f'variant "V" of korean-war\n{rules}')).start().why("NK-Depot-1 is isolated")
    assert "Checked now, it would be no, by rule 5.1 status" in flat(why)
    assert why.value is False and re.search(r"the supply line runs \d+ → \d+", flat(why))


def test_a_modifier_is_kept_before_the_story_and_the_full_answer_has_all_of_that():
    cause = kwdsl.Reason(text="the cause", role="modifies", figure=True)
    for depth in range(16):
        cause = kwdsl.Reason(text=f"step {depth}", figure=True, reasons=(cause,))
    story = tuple(f"Sentence {number}." for number in range(9))
    why = kwdsl.Explanation(question="x", verdict="value", summary="x is 1.", story=story, reasons=(cause,))
    assert "the cause" in str(why) and len(str(why).splitlines()) == 24
    assert story[0] in str(why) and story[-1] in str(why) and story[1] not in str(why)
    assert all(sentence in why.text(full=True) for sentence in story)


def test_a_ruling_is_called_one_and_the_full_answer_quotes_it(skirmish):
    book = skirmish("""
        rule 40.1 tie "The defender wins a tie."
            value margin = 1
            ruling "The text names no winner."
    """)
    why = book.start().why("margin")
    assert "our ruling on an unclear point in rule 40.1." in flat(why) and "no winner" not in str(why)
    assert why.text(full=True).endswith("Ruling on 40.1 tie: The text names no winner.")


def test_no_step_is_empty(skirmish):
    book = skirmish("""
        rule E "x"
            define lead = first of fielded(red)
            value ready reads "Red is ready" = yes
            set ready to no when Able is lead
    """)
    text = flat(book.start().why("ready").text())
    assert "Ruled out by rule E" in text and "Able is the lead" in text and "Able is Able" not in text


def test_a_figure_is_not_told_beside_a_comparison_that_gives_it(skirmish):
    rules = """
        rule H1 "Air power adds itself."
            state air: number = 1
            value edge = 2
            add air to edge when air is more than 0
    """
    told = str(skirmish(rules).start().why("edge"))
    assert told.count("the air is 1") == 1 and "which is more than 0" in told
