"""Changing a rule, and trying it at a table's position."""

import pytest
from support import labels

from kwdsl.service import Refusal

HEADING = 'variant "Mine" of "../skirmish"\n'
SECRET = """
rule H1 "A company's strength is secret, and so is a side's plan."
    state side.plan: number = 0
    hide plan of side from enemy(side)
    hide place of unit from enemy(unit.side) when unit.hex is woods
"""


def text_of(desk):
    return desk.ask("read_file", name="variant.kw").text


def game_at(shop, seat):
    return shop.service.store.find(seat).current().game


def act(shop, seat, action):
    revision = shop.service.call("status", {"seat": seat}).revision
    shop.service.call("act", {"seat": seat, "revision": revision, "action": action})


def test_a_rule_is_copied_once_and_can_be_put_back(desk):
    for _ in range(2):
        changed = desk.save("change_rule", label="4 ford", way="edit")
    copy = 'replace rule 4 ford "Except a strong one."\n'
    copy += "    allow march when unit.strength is at least 3 despite 4 stream\n"
    assert (text_of(desk), changed.line, changed.statement) == (f"{HEADING}\n{copy}", 3, "Except a strong one.")
    for way in ("repeal", "edit", "restore"):
        desk.save("change_rule", label="4 ford", way=way)
    assert text_of(desk) == HEADING


def test_a_rule_without_figures_leads_to_those_that_have_them(desk_of):
    desk = desk_of("new_variant", title="Mine", base="ebb-and-flow")
    sources = desk.save("change_rule", label="9.1", way="edit").sources
    assert {"5.7 movement", "9.5 terrain"} <= {label for label, _ in sources}
    desk.save("change_rule", label="5.7 movement", way="edit")
    assert [line.split(' "')[0] for line in text_of(desk).split("\n") if "rule " in line] == [
        "replace rule 5.7 movement"
    ]


def test_a_mechanics_assumed_figures_are_spelt_out(desk_of):
    desk = desk_of("new_variant", title="Mine", base=desk_of("new_game", title="Ours").id)
    desk.save("change_rule", label="3.3", way="edit")
    assert text_of(desk).endswith("use common/rivers with river_cost = 1\n")
    assert desk.ask("check").findings == []


def test_a_repeal_spares_what_other_rules_need(desk):
    desk.save("change_rule", label="4 move", way="repeal")
    assert "waive 4 move" in text_of(desk)
    assert desk.book().start().apply("move Able to 0101").why("move Able to 0102").legal
    with pytest.raises(Refusal, match="Rule 2 cannot be repealed, because other rules need it"):
        desk.save("change_rule", label="2", way="repeal")


def test_a_repeal_spares_the_rules_that_share_its_number(desk, desk_of):
    more = 'rule H1 "No moves."\n    forbid move\nrule H1 fights "No attacks."\n    forbid attack\n'
    desk.save("write_files", texts={"variant.kw": HEADING + more})
    second = desk_of("new_variant", title="Second", base="mine")
    second.save("change_rule", label="H1", way="repeal")
    assert second.book().start().why("move Able to 0101").legal
    assert "H1 fights" in [rule.label for rule in second.book().rules]


def test_the_reports_tell_what_changed(desk):
    desk.save("change_rule", label="4 stream", way="repeal")
    assert [(one.change, one.rule) for one in desk.ask("list_changes").rules] == [("repealed", "4 stream")]
    outcomes = desk.ask("test_project", own=False).outcomes
    assert [one.verdict for one in outcomes if "weak one" in one.title] == ["changed"]
    assert [rule.label for rule in desk.ask("find_rules", query="crosses stream").rules] == ["4 stream"]


def test_a_trial_replays_a_game_without_secrets(shop, desk, table):
    seats = table("place Baker in 0202")
    act(shop, seats.here, "move Able to 0101")
    desk.save("change_rule", label="4 stream", way="repeal")
    trial = game_at(shop, desk.ask("try_rules", moment={"seat": seats.here}).seat)
    assert trial.actions[:2] == game_at(shop, seats.here).actions
    assert trial.why("move Baker to 0302 directly").legal
    assert not game_at(shop, seats.here).why("move Baker to 0302 directly").legal


def test_a_trial_sets_up_a_game_that_cannot_be_replayed_and_remembers_who_has_moved(shop, desk, table):
    seats = table("place Able in 0202")
    act(shop, seats.here, "move Able to 0302 directly")
    desk.save("change_rule", label="4 ford", way="repeal")
    trial = game_at(shop, desk.ask("try_rules", moment={"seat": seats.here}).seat)
    assert trial.why("Able.hex").value == "0302"
    assert labels(trial.why("move Able to 0301"))[0] == "4 move"


def test_a_seat_cannot_tell_twins_apart_by_a_trial_or_a_scenario(shop, desk, desk_of, table):
    desk.save("write_files", texts={"variant.kw": HEADING + SECRET})
    told = []
    for place, plan in (("0303", 1), ("0401", 2)):
        players = {"red": "link", "blue": "link"}
        seats = table(f"place Yoke in {place}", f"set blue.plan to {plan}", variants=["mine"], players=players)
        opener = desk_of("new_variant", title="Open", base="mine")
        opener.save(
            "write_files", texts={"variant.kw": 'variant "Open" of "../mine"\nrule H2 "All is seen."\n    waive H1\n'}
        )
        moment = {"seat": seats.sides["red"]}
        trial = opener.ask("try_rules", moment=moment)
        kept = opener.save("keep_position", moment=moment, title="Here")
        view = game_at(shop, trial.seat).state.view("referee")
        text = (opener.folder / "scenarios" / "here.kw").read_text()
        told.append((trial.notes, view.pieces, view.tracks, kept.notes, text))
        assert game_at(shop, trial.seat).why("blue.plan", side="referee").value == 0
    assert told[0] == told[1]


def test_a_change_is_offered_the_variants_of_its_own_game(shop, desk, desk_of, table):
    desk_of("new_variant", title="Other", base="skirmish")
    desk_of("new_game", title="Unrelated")
    found = shop.call("destinations", {"seat": table(variants=["other"]).here})
    assert found.base == "other"
    assert [(one.id, one.is_in_play) for one in found.projects] == [
        ("other", True),
        ("skirmish", False),
        ("mine", False),
    ]
