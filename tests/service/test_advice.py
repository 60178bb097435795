"""What the bot would do, asked through a seat."""

from calling import call, change, refusal

from kwdsl.service import bots


def test_advice_is_for_the_side_to_act_and_can_be_played(service):
    seats = call(service, "create", game="skirmish", players={"red": "link", "blue": "link"})
    red, blue = seats.sides["red"], seats.sides["blue"]
    advice = call(service, "advice", seat=red)
    assert (
        advice == service.store.find(red).current().game.state.advice() == call(service, "advice", seat=seats.referee)
    )
    assert call(service, "advice", seat=red, action="done").summary == "Doctrine scores `done` at 0."
    assert refusal(call, service, "advice", seat=red, action="move Yoke to 0101").error == "illegal"
    assert refusal(call, service, "advice", seat=blue).error == "denied"
    assert refusal(call, service, "advice", seat=blue, side="red").error == "denied"
    assert call(service, "advice", seat=blue, suppose=[""]).value == advice.value  # This game has no secrets.
    assert change(service, "act", red, action=advice.value).count == 1
    assert call(service, "advice", seat=red, at=0) == advice


def test_there_is_no_advice_once_the_game_is_over(service):
    seats = call(service, "create", game="skirmish", seed=1, players={"red": "bot", "blue": "bot"})
    while service.bots.move_all():
        pass
    assert refusal(call, service, "advice", seat=seats.sides["red"]).message == "No side has a decision to make here."


def test_the_bot_plays_at_the_strength_that_the_game_was_given(service, monkeypatch):
    used = []
    monkeypatch.setattr(
        bots, "doctrine_action", lambda state, random, strength, _: used.append(strength) or state.sample(random)
    )
    seats = call(service, "create", game="ebb-and-flow", players={"communist": "bot", "un": "bot"}, strength="quick")
    service.bots.move_all()
    assert (seats.strength, call(service, "seats", seat=seats.referee, strength="strong").strength) == (
        "quick",
        "strong",
    )
    service.bots.move_all()
    assert used == ["quick", "strong"] and call(service, "seats", seat=seats.referee).strength == "strong"
    assert refusal(call, service, "seats", seat=seats.referee, strength="godlike").error == "usage"
