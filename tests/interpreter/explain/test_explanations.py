import json

import pytest
from support import flat, labels, play

import kwdsl


def test_an_illegal_move_names_the_rule_its_line_and_the_enemy_unit(scene):
    why = scene("movement", "communist", "place C-187 in 2013", "place CW-29 in 2014").state.why(
        "move C-187 to 2114 directly"
    )
    (reason,) = (reason for reason in why.reasons if reason.role == "forbids")
    assert (why.legal, labels(why), reason.hexes) == (False, ["8.3 leave"], ("2013", "2114"))
    with open(reason.rule.file, encoding="utf-8") as file:
        lines = file.read().split("\n")
    assert lines[reason.rule.line - 1].startswith("rule 8.3 leave")
    assert lines[reason.line - 1].strip().startswith("forbid march")
    assert "2114 is in the UN zone of control" in str(why)
    assert "CW-29 is in 2014" in str(why)
    assert "Ruling: A friendly unit in the hex does not help" in str(why)


def test_every_rule_in_the_way_is_given(scene):
    state = scene(
        "combat", "communist", "set boundary to 20", "place C-29 in 2010", "place NK-1 in 2013", "place Tk in 2014"
    ).state
    assert sorted(labels(state.why("attack 2014 with C-29, NK-1"))) == ["10.15", "10.2", "5.8 sectors"]


def test_a_path_that_is_too_dear_gives_its_cost_against_the_budget(scene):
    # 2014 is clear and 2013, 2012 and 2113 are rough: 1 + 2 + 2 + 2, against 4 in clear weather.
    state = scene("movement", "communist", "set sky to clear", "place C-29 in 2015").state
    why = state.why("move C-29 to 2113 via 2014, 2013, 2012")
    assert labels(why) == ["9.1", "9.6 column"]
    assert "the path costs C-29 7 against 4" in str(why)
    assert "hex by hex, 1 + 2 + 2 + 2" in str(why)


def test_a_legal_action_gives_its_offer_its_costs_and_the_bans_that_were_defeated(scene):
    state = scene("movement", "communist", "place C-29 in 2115").state
    text = flat(state.why("move C-29 to 2215").text(full=True))
    assert "Allowed to Communist by rule 5.2 order" in text
    assert "the path costs C-29 2, out of 6" in text
    assert "+1 by rule 9.7" in text
    assert "the hexside between 2115 and 2215 is river (reconstructed)" in text
    why = scene("combat", "communist", "place NK-1 in 2013", "place Tk in 2014").state.why("attack 2014 with NK-1")
    assert [(r.role, r.rule.label) for top in why.reasons for r in top.walk() if r.role in ("defeated", "excepts")] == [
        ("defeated", "5.8 sectors"),
        ("excepts", "5.8 attached"),
    ]


def test_a_value_gives_each_modifier_and_on_request_those_that_did_not_apply(scene):
    game = play(
        scene("combat", "un", "set sky to clear", "place US-2, ROK-2 in 2014", "place C-29 in 2013"),
        "attack 2013 with US-2, ROK-2",
    )
    why = game.why("shifts")
    assert why.value == -1  # Clear weather +1, rough -1, US with ROK -1.
    assert {"5.7 attacks", "10.9 terrain", "10.14"} <= set(labels(why))
    assert "gives -1 at row rough, column shift" in flat(why.text(depth=9))
    assert "10.22" not in str(why)
    assert "No change by rule 10.22" in flat(why.text(full=True))
    assert "2013 is not coastal (reconstructed)" in flat(why.text(full=True))
    assert len(why.text(depth=1).split("\n")) < len(str(why).split("\n")) <= 24


def test_fixed_values_are_explained_as_they_stood_after_the_battle_is_over(scene):
    game = scene("combat", "un", "place US-2 in 2015", "place C-29 in 2014", "place US-3 in 2520", "place C-31 in 2519")
    game = play(game, "attack 2014 with US-2", "roll 1", "reduce C-29", "reduce C-29", "reduce C-29")
    assert [game.why(name).value for name in ("differential", "column", "die", "result")] == [10, "+10", 1, "0/3"]
    assert "the combat factor of C-29 is 6" in game.why("result").text(full=True)
    assert game.why("combat_factor(C-29)").value == 2
    assert game.why("combat_factor(C-29)", at=0).value == 6
    with pytest.raises(kwdsl.UsageError, match="result has no value here: it belongs to battle"):
        game.state.ask("result")


def test_a_cut_supply_line_says_where_and_by_what(scene):
    why = scene("movement", "un", "place US-2 in 2010", "place C-29 in 2009", "place C-31 in 2011").state.ask(
        "supplied(US-2)"
    )
    text = flat(why)
    assert why.value is False
    assert "no supply line from 2010 reaches the UN supply sources" in text
    assert "by rule 7.3 zones" in text
    assert "C-29 is in 2009" in text or "C-31 is in 2011" in text


def test_a_wrong_phase_says_what_is_awaited_and_when_the_action_is_allowed(ebb):
    text = flat(ebb.start().why("attack 2116 with C-189"))
    assert "Movement Phase: Move your units, Communist player." in text
    assert "It is offered in the Combat Phase" in text
    assert "the defender's losses (battle)" in flat(ebb.start().why("retreat to 2117"))
    assert "the actor is Communist, not UN" in flat(ebb.start().why("drop US-187 on 2014"))


def test_a_finished_game_refuses_everything_and_says_why_it_ended(ebb):
    game = kwdsl.Game.new(ebb).do("concede")
    assert labels(game.state.why("done")) == ["4.7"]
    assert (game.why("outcome").value, labels(game.why("outcome"))) == ("un", ["4.7"])


def test_an_explanation_dumps_as_json(ebb):
    dumped = json.loads(json.dumps(ebb.start().why("move C-115 to 3212").model_dump()))
    assert (dumped["legal"], dumped["rules"][0]["number"], dumped["rules"][0]["source"]) == (False, "3.4", "ruling")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("movement_facter(C-187)", "Did you mean movement_factor"),
        ("1 +", "ends too soon"),
        ("C-187.hex is clear + 1", "could be"),
        ("C-187 did attack this game", "No rule keeps count"),
        ("(" * 200 + "not " * 200 + "yes" + ")" * 200, "nested more than 100 deep"),
        ("1 / 0", "divides by zero"),
    ],
)
def test_a_bad_question_names_its_cause(ebb, question, message):
    with pytest.raises(kwdsl.UsageError, match=message):
        ebb.start().ask(question)


@pytest.mark.parametrize("question", ["what is the point", "is Able in supply?"])
def test_a_question_that_has_no_reading_is_told_how_to_ask(skirmish, question):
    why = skirmish().start().why(question)
    assert (why.verdict, "Ask with an action" in why.summary) == ("malformed", True)


def test_a_question_mark_is_allowed(skirmish):
    state = skirmish().start()
    assert (state.why("Able is red?").value, state.why("move Able to 0101?").legal) == (True, True)


def test_a_state_that_has_not_changed_cites_the_rule_that_declares_it(skirmish):
    state = skirmish('rule H1 "Morale starts at 5."\n    state morale: number = 5').start()
    assert (labels(state.why("morale")), labels(state.why("Able.strength"))) == (["H1"], ["2"])
