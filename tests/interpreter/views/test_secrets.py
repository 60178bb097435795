from contextlib import nullcontext

import pytest
from support import labels, play

import kwdsl
from kwdsl.authoring.invariants import check_leaks

STACK = ("place C-29, {} in 2013", "place US-2 in 2014")


def test_a_hidden_piece_goes_by_a_handle_and_shows_only_its_side(ebb):
    seen = [piece for piece in ebb.start().view("communist").pieces if piece.place == "2220"]
    assert [(p.name, p.label, p.hidden) for p in seen] == [
        ("US-1Cv", "16", False),
        ("2220/2", "", True),
        ("2220/3", "", True),
    ]
    assert seen[1].attributes == {"side": "un"}
    assert {p.name for p in ebb.start().view("un").pieces if p.place == "2220"} == {"US-1Cv", "G-Bn", "Th-Bn"}


def test_two_games_that_differ_in_a_secret_look_the_same(scene):
    def seen(hidden, losses):
        game = scene("combat", "un", STACK[0].format(hidden), STACK[1], f"set {hidden}.losses to {losses}")
        state = game.state
        answers = [state.why("attack 2013 with US-2").text(full=True), str(state.odds("attack 2013 with US-2"))]
        return [*answers, [p for p in state.view().pieces if p.place == "2013"], list(state.actions())]

    assert seen("C-31", 0) == seen("C-35", 2)


def test_what_rests_on_a_secret_is_unknown_and_names_the_rule(scene):
    state = scene("combat", "un", STACK[0].format("C-31"), STACK[1]).state
    for question in ("C-31.hex", "combat_factor(2013/2)", "sum of combat_factor(unit) for unit in 2013.units"):
        why = state.ask(question)
        assert (why.verdict, why.value, labels(why)) == ("unknown", None, ["6.7 fog"])
    odds = state.odds("attack 2013 with US-2")
    assert (odds.distribution, odds.hidden_by.number) == ({"unknown": 1}, "6.7")
    assert state.why("attack 2013 with US-2").legal is True
    assert state.ask("2013.units").value == ["C-29", "2013/2"]
    assert state.ask("C-31.hex", side="referee").value == state.ask("C-31.hex", side="communist").value == "2013"


def test_the_log_keeps_a_piece_nameless_while_it_stays_hidden(ebb):
    game = play(kwdsl.Game.new(ebb), "move C-190, C-191 to 1816", "move C-192 to 1817")
    assert [entry.action for entry in game.log("un")] == ["move C-190, 1916/2 to 1816", "move C-192 to 1817"]
    assert game.log("communist")[0].action == "move C-190, C-191 to 1816"


def test_the_communist_displaces_hidden_units_by_handle(scene):
    game = scene(
        "combat", "communist", "place C-29, C-31, C-35 in 2012", "place ROK-1 in 2013", "place US-2, US-3 in 2014"
    )
    state = play(game, "attack 2013 with C-29, C-31, C-35", "roll 1", "reduce C-29", "retreat to 2014").state
    assert [choice.word for choice in state.choices("displace")] == ["US-2", "2014/2"]
    assert state.apply("displace 2014/2 to 2115").ask("US-3.hex", side="referee").value == "2115"
    with pytest.raises(kwdsl.ForbiddenAction, match="names a piece that is hidden"):
        state.apply("displace US-3 to 2115")


def test_a_state_of_the_game_can_be_hidden(skirmish):
    state = skirmish('rule H1 "x"\n    state plan: number = 4\n    hide plan from blue').start()
    assert (state.view("red").tracks["plan"], "plan" in state.view("blue").tracks) == (4, False)
    assert state.ask("plan + 1", side="blue").verdict == "unknown"


@pytest.mark.parametrize("mark", ["", "    telling\n"])
def test_a_rule_that_shapes_options_by_a_secret_must_be_marked_telling(skirmish, mark):
    hide = 'rule H1 "x"\n    hide strength of unit from enemy(unit.side)\n'
    ban = "    forbid move when any other in fielded(blue) where other.strength is 9\n"
    state = skirmish(f'{hide}rule H2 "y"\n{mark}{ban}').start()
    with nullcontext() if mark else pytest.raises(kwdsl.RulebookError, match="Rule H2 shapes .* rule H1 hides"):
        check_leaks(state)
    assert state.why("move Able to 0101").legal


def test_an_unseen_piece_cannot_be_found_from_the_log_or_by_asking(skirmish):
    book = skirmish('rule H1 "x"\n    hide place of unit from red when unit.side is blue\nrepeal 5')
    game = play(kwdsl.Game.new(book), "done", "move Yoke to 0501")
    assert game.log("red")[-1].action == "move in secret"
    assert {game.state.ask(f"count of {hex_}.units", side="red").verdict for hex_ in ("0501", "0504")} == {"unknown"}


def test_why_does_not_foretell_or_price_by_a_secret(skirmish):
    def answers(strength):
        book = skirmish(
            """
            extend piece unit from "more.csv"
            rule H1 "x"
                hide strength of unit from enemy(unit.side)
                add Yoke.strength - 1 to cost
                action probe(unit) odds of bonus
                    if unit.strength is 1: fix bonus = 5
                    otherwise: fix bonus = 0
                offer probe in movement
            """,
            more=f"id,strength\nYoke,{strength}\n",
        )
        return [book.start().why(text).text(full=True) for text in ("probe Yoke", "move Able to 0101")]

    assert answers(1) == answers(2)


def test_undo_stops_when_one_of_several_hidden_attributes_is_seen(skirmish):
    book = skirmish("""
        rule H1 "x"
            hide start of unit from enemy(unit.side)
            hide strength of unit from enemy(unit.side) unless Able in 0101
    """)
    with pytest.raises(kwdsl.UndoRefused, match="revealed a secret"):
        kwdsl.Game.new(book).do("move Able to 0101").undo()


AMBUSH = """
    rule H1 "Blue companies in woods are unseen."
        hide id, place of unit from red when unit.side is blue and unit.hex is not nothing and unit.hex is woods
        before movement when turn is 1 and side is red: place Yoke in {}
"""


def test_a_move_is_judged_on_what_its_side_sees_and_ends_where_it_meets_the_truth(skirmish):
    near, far = (skirmish(AMBUSH.format(hex_)).start() for hex_ in ("0303", "0401"))
    assert list(map(str, near.actions())) == list(map(str, far.actions()))
    for text in ("move Baker to 0304 via 0203", "move Baker to 0303 via 0203"):
        assert (near.why(text).legal, str(near.why(text))) == (True, str(far.why(text)))
        assert near.apply(text).ask("Baker.hex").value == "0203"
        assert far.apply(text).ask("Baker.hex").value == text.split()[3]
    assert check_leaks(near) is None


def test_the_log_says_where_a_move_was_cut_short(skirmish):
    game = kwdsl.Game.new(skirmish(AMBUSH.format("0303"))).do("move Baker to 0304 via 0203")
    assert [(e.text, e.rule) for e in game.log("red")[-1].effects] == [("Baker can go no further than 0203", "5")]


def test_an_action_that_sets_a_secret_is_logged_without_its_choice(skirmish):
    rules = """
        rule H1 "A company may be named the leader, in secret."
            state unit.leader: truth = no
            hide leader of unit from enemy(unit.side)
            action appoint(unit in fielded(actor))
                set unit.leader to yes
            offer appoint in movement
    """
    one, other = (kwdsl.Game.new(skirmish(rules)).do(f"appoint {name}") for name in ("Able", "Baker"))
    assert one.log("blue") == other.log("blue")
    assert (one.log("blue")[-1].action, one.log("red")[-1].action) == ("appoint in secret", "appoint Able")


def test_a_die_that_sets_a_secret_is_logged_without_its_result(skirmish):
    rules = """
        rule H1 "Only Red knows when night falls."
            state dusk: number = 0
            hide dusk from blue
            before movement when dusk is 0
                roll omen on d4
                set dusk to omen + 4
    """
    one, other = (kwdsl.Game.new(skirmish(rules), dice="manual").do(f"roll {n}") for n in (1, 3))
    assert one.log("blue") == other.log("blue")
    assert (one.log("blue")[-1].action, one.log("red")[-1].action) == ("roll in secret", "roll 1")
    assert str(one.why("dusk", side="blue")) == str(other.why("dusk", side="blue"))
