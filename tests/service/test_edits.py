"""Who may edit a served game."""

from calling import call, change, refusal


def test_between_people_only_the_referee_edits_or_takes_an_edit_back(service):
    seats = call(service, "create", game="skirmish", players={"blue": "link"})
    edits = ["place Baker in 0102"]
    assert refusal(change, service, "edit", seats.here, edits=edits).error == "denied"
    assert refusal(change, service, "edit", seats.referee, edits=edits).error == "doubtful"
    assert refusal(change, service, "edit", seats.referee, edits=["place Bakr in 0101"]).error == "usage"
    assert change(service, "edit", seats.referee, edits=edits, force=True).count == 1
    assert call(service, "log", seat=seats.sides["blue"]).entries[0].edit
    assert refusal(change, service, "undo", seats.here).error == "denied"
    assert change(service, "undo", seats.referee).count == 0


def test_a_seat_that_plays_a_bot_may_edit(service):
    seats = call(service, "create", game="skirmish", players={"blue": "bot"})
    change(service, "edit", seats.here, edits=["place Able in 0101"])
    assert call(service, "why", seat=seats.here, question="Able.hex").value == "0101"
    assert change(service, "undo", seats.here).count == 0


def test_a_seat_may_suppose_out_of_its_turn_and_nothing_changes(service):
    blue = call(service, "create", game="skirmish", players={"blue": "link"}).sides["blue"]
    before = call(service, "status", seat=blue)
    asked = {"seat": blue, "suppose": ["begin at combat when side is blue", "place Zebra in 0101"]}
    assert call(service, "why", question="attack Able with Zebra", **asked).legal
    assert call(service, "odds", action="attack Able with Zebra", **asked).distribution
    assert [choice.word for choice in call(service, "choices", text="attack", **asked).choices] == ["Able"]
    seen = call(service, "view", **asked)
    assert (seen.view.phase, seen.may_act) == (("Combat",), False)
    assert refusal(call, service, "view", seat=blue, suppose=["place Baker in 0102"]).error == "doubtful"
    assert call(service, "status", seat=blue) == before
