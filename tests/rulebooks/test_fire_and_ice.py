"""What examples cannot say: what stays secret, how answers read, and that the sheets fit together."""

import csv

import pytest
from support import ROOT, flat, play

import kwdsl
from kwdsl.authoring.examples.suite import run_examples

FOLDER = ROOT / "rulebooks" / "fire-and-ice"
LOW = ("1a", "1b", "1c", "1d", "1e", "3a")
HIGH = ("5b", "3c", "5a", "3b", "1c", "3a")
ATTACK = ("done", "activate NK-HQ-I", "activate NK-3", "done", "move NK-3 to 2544")
CHITS = ("draw Prepared-4", "draw Prepared-5", "draw Prepared-6", "keep Prepared-4", "done")


def rows(name):
    return list(csv.DictReader((FOLDER / name).read_text(encoding="utf-8").splitlines()))


def opened(objectives=LOW):
    game = kwdsl.Game.new(kwdsl.load("fire-and-ice"), dice="manual")
    return play(game, *(f"draw Communist-Objective-{name}" for name in objectives))


def passed_until(game, phase):
    while phase not in game.state.view().phase:
        game = game.do("done")
    return game


def known_to(game, side):
    questions = ("2549.objectives", "2549.objectives.worth", "objective_pool(communist)", "aims(communist)")
    sums = (f"sum of objective.worth for objective in {among}" for among in questions[2:])
    traces = ("new_objective", "Communist-Objective-5a.place", "(first of 2549.objectives).place")
    return (
        game.log(side),
        game.state.view(side),
        [str(game.why(question, side=side)) for question in (*questions, *sums, *traces)],
    )


@pytest.mark.parametrize("side", ["un", "communist"])
def test_face_down_objectives_leave_no_trace_of_their_worth(side):
    def seen(objectives, placed):
        declared = play(opened(objectives), *ATTACK, "attack 2644 with NK-3 as prepared", *CHITS)
        fought = play(declared, "resolve 2644", "done", "roll 3", "roll 4", "give up all")
        checking = passed_until(fought, "Victory Point Check")
        ended = play(checking, "place objective in 2449", f"draw Communist-Objective-{placed}")
        return (
            [known_to(game, side) for game in (opened(objectives), declared, ended)],
            str(declared.state.odds("resolve 2644", side=side)),
            [str(checking.why(text, side=side)) for text in ("claim objectives", "place objective in 2549")],
        )

    assert seen(LOW, "5a") == seen(HIGH, "1a")


def test_the_referee_can_tell_those_games_apart():
    total = "sum of objective.worth for objective in aims(communist)"
    assert [opened(names).why(total, side="referee").value for names in (LOW, HIGH)] == [8, 20]


def test_a_result_shows_its_support_and_the_rulings_that_it_rests_on():
    # Planning C leaves 5 of 6 tanks and 2 of 4 artillery, and rough ground halves both: 3 - 1 + 2 + 1 against 4 + 2.
    declared = play(opened(), *ATTACK, "attack 2644 with NK-3 as prepared", *CHITS)
    why = play(declared, "resolve 2644", "use 5 tanks", "use 2 artillery", "done", "roll 3", "roll 4").why("result")
    assert why.value == -1
    for words in (
        "the Communist tank support is 2 [8.2, ruling]",
        "2 1/2 is rounded down to 2",
        "the Terrain Effects Chart gives 2 at row rough, column defense (reconstructed)",
        "This rests on our rulings on",
    ):
        assert words in flat(why.text(99))


@pytest.mark.parametrize(
    ("scenario", "month", "week"), [("inchon", "september_1950", 2), ("chinese-intervention", "november_1950", 1)]
)
def test_a_later_set_up_accounts_for_every_counter_that_has_arrived(scenario, month, week):
    months = ["", *(f"{name}_1950" for name in ("july", "august", "september", "october", "november"))]
    arrived = {
        row["id"]
        for row in rows("counters.csv")
        if (row["setup"] or row["month"] in months[1:])
        and (months.index(row["month"]), int(row["week"] or 0)) <= (months.index(month), week)
    }
    places = dict(tuple(row.values()) for row in rows(f"scenarios/{scenario}.csv"))
    closed = {row["hex"] for row in rows("map/hexes.csv") if row["terrain"] in ("sea", "reservoir")}
    assert set(places) == arrived
    assert closed.isdisjoint(places.values())


def in_battle():
    declared = play(opened(), *ATTACK, "attack 2644 with NK-3 as prepared", *CHITS)
    return play(declared, "resolve 2644", "use 5 tanks", "done")


def test_a_result_names_the_fuel_out_that_made_the_tanks_worth_nothing():
    """5.5: matching dice bring an event, here a SNAFU for the attacker. 6.1: Fuel Out denies tank support."""
    rolled = play(in_battle(), "roll 3", "roll 3", "roll 10", "draw Communist-Fuel-1")
    assert rolled.why("result").summary == "The result of this combat is not settled yet."
    assert "NK-3 attacks RoK-7 in 2644" in flat(rolled.why("result"))
    text = str(rolled.do("place Communist-Fuel-1 on NK-3 as fuel_out").why("result"))
    assert "by rule 6.1 fuel" in flat(text) and "2644" in text and len(text.splitlines()) <= 24


def test_victory_points_are_given_with_their_cause():
    """5.6: the loser may pay with a victory point, which goes to the winner."""
    game = play(in_battle(), "roll 3", "roll 4", "pay a vp")
    text = flat(game.why("un.vps"))
    assert "0 → 1 by rule 12.1.1" in text and "as payment for a lost combat" in text


OTHER_LIMITS = """
    variant "Other limits" of fire-and-ice
    replace define reserve_limit(counter) = depth(counter.side, 1010)
    replace define front_line(counter) = depth(counter.side, 1418)
    example "A reserve goes as far as the variant's limit"
        using communists_to_act
        place RoK-1 in 1013
        play "activate NK-HQ-I", "activate UN-HQ-I", "activate RoK-1"
        expect legal "move RoK-1 to 1010"
        expect illegal "move RoK-1 to 1009" because 4.6 front
    example "So does a strategic move"
        using un_to_march
        place RoK-1 in 1020
        place RoK-2 in 1424
        expect legal "move RoK-2 to 1418"
        expect illegal "move RoK-2 to 1417" because 4.8 front
"""


def test_a_variant_that_replaces_a_forward_limit_changes_what_is_legal(write):
    results = run_examples(write("limits.kw", OTHER_LIMITS), own=True)
    assert [str(result.failure) for result in results.examples if result.failure] == []
    assert results.passed == 2
