"""What examples cannot say: how answers read, what the log keeps secret, and how the rulebook is laid out."""

import re

import pytest
from support import ROOT, flat, play

import kwdsl

FOLDER = ROOT / "rulebooks" / "drive-on-pyongyang"


@pytest.fixture
def game():
    return kwdsl.Game.new(kwdsl.load("drive-on-pyongyang"), dice="manual")


def test_an_attack_shows_each_factor_halving_ratio_and_shift(game):
    # 9 + 8 across the line is 8, and the airmobile 8 makes 16, against 2 + 1 + 1. That is 4:1, enveloping.
    attack = "attack 1814 with US-1-Arm, US-3-Mech, US-101-Amb"
    text = flat(play(game, "done", "fight first", attack, "done", "done", "roll 4").why("result").text(99))
    for words in (
        "the Assault table gives DE at row 4, column 5:1 (reconstructed)",
        "the attack factor of US-1-Arm is 9 [2.11]",
        "the defense factor of NK-620-Art is 2 [2.11]",
        "÷2 by rule 11.19",
        "8 1/2 is rounded down to 8",
        "the preliminary odds ratio is 4 [11.6 odds]",
        "+2 by rule 11.22",
    ):
        assert words in text


def test_a_past_loss_of_media_points_is_traced_to_its_rule(game):
    game = play(game, "commit UK-1-Arm", "done", "roll 5", "fight first", "attack 1814 with US-1-Arm")
    game = play(game, "done", "done", "roll 4", "roll 3")
    why = game.why("mepps")
    assert (why.value, [rule.number for rule in why.rules][:2]) == (195, ["4.7", "4.4"])
    assert ("mepps: 197 → 195", "4.4") in [(effect.text, effect.rule) for effect in game.log()[-1].effects]


def test_each_side_sees_the_same_whatever_the_other_has_drawn(game):
    def seen(side, mine, theirs):
        drawn = {side: mine, next(other for other in game.book.sides if other != side): theirs}
        start = kwdsl.Game.new(game.book, options={"strategic_events": True}, dice="manual")
        now = play(start, "roll 1", f"draw {drawn['coalition']}", f"draw {drawn['north_korea']}")
        return (
            now.log(side),
            now.state.view(side),
            str(now.why("hands.cards", side=side)),
            str(now.why("marker", side=side)),
        )

    assert seen("coalition", "Meltdown", "Rioting") == seen("coalition", "Meltdown", "EMP-Strike")
    assert seen("north_korea", "Rioting", "Meltdown") == seen("north_korea", "Rioting", "Uprising")
    assert "draw Meltdown" in [entry.action for entry in seen("coalition", "Meltdown", "Rioting")[0]]


def test_a_mixed_stack_goes_as_far_as_each_member_can_pay(write):
    # Hills cost the armor 3 of its 9 and the Marines 2 of their 6.
    variant = """
        variant "V" of drive-on-pyongyang
        rule S "x"
            begin at movement_phase when side is coalition
                place US-1-Arm, US-MEF in 1115
    """
    state = kwdsl.load(write("v.kw", variant)).start()
    assert [state.why(f"move US-1-Arm, US-MEF to {end}").legal for end in ("1118", "1119")] == [True, False]


def test_no_base_rule_mentions_an_event():
    events = [line.split(",")[0] for line in (FOLDER / "events.csv").read_text().splitlines()[1:]]
    own = "".join(path.read_text(encoding="utf-8") for path in FOLDER.glob("16-events-*.kw"))
    names = events + re.findall(r"(?:action|event|define|box) (\w+)", own)
    files = [*FOLDER.glob("*.kw"), *FOLDER.glob("scenarios/*.kw")]
    base = [path for path in files if not path.name.startswith(("16-", "doctrine", "wording-events"))]
    assert len(events) == 16
    assert [
        (path.name, name)
        for path in base
        for name in names
        if re.search(rf"\b{name}\b", path.read_text(encoding="utf-8"))
    ] == []


@pytest.fixture(scope="module")
def opening():
    return kwdsl.Game.new(kwdsl.load("drive-on-pyongyang"), dice="manual")


@pytest.fixture(scope="module")
def coalition_combat(opening):
    return play(opening, "done", "fight first")


@pytest.fixture(scope="module")
def northern_combat(coalition_combat):
    return play(coalition_combat, "done", "done", "done")


def offer(state, name):
    return next(one for one in state.decision.offers if one.name == name)


def test_media_points_are_spelt_out_and_a_check_says_how_its_die_counts(opening):
    assert "(half a die, rounded up) of the Coalition's 200 media perception points" in opening.state.decision.prompt
    story = " ".join(one.text for one in play(opening, "commit UK-1-Arm", "done", "roll 5").log()[-1].story)
    assert "rolls 5 for a MePP check, which costs half the roll, rounded up. The Coalition loses 3 MePPs" in story


def test_the_odds_say_whether_a_de_reduces_or_eliminates(northern_combat):
    # An envelopment, so that a DE is possible.
    full = northern_combat.state.edit(
        "place RoK-11-Mech in 3114", "place NK-820-Arm in 3113", "place NK-108-Mech in 3115"
    )
    attack = "attack 3114 with NK-820-Arm, NK-108-Mech"
    fresh, worn = full.odds(attack), full.edit("set RoK-11-Mech.reduced to yes").odds(attack)
    assert "reduced" in fresh.brief and "eliminated" not in f"{fresh.brief} {fresh}"
    assert "eliminated" in worn.brief and "reduced" not in f"{worn.brief} {worn}"


def test_a_loss_says_whether_it_reduces_or_eliminates(coalition_combat, northern_combat):
    def repulsed(game, *actions):
        return play(game, *actions, "done", "done", "roll 1").state

    fatal = repulsed(northern_combat, "attack 2119 with NK-II-Inf-5")
    assert "NK-II-Inf-5 has only one, and so is eliminated" in fatal.decision.prompt
    assert "eliminated" in offer(fatal, "lose_step").grave
    safe = repulsed(coalition_combat, "attack 1814 with US-1-Cav, US-4-Mech")
    assert "reduced side" in safe.decision.prompt and not offer(safe, "lose_step").grave
    worn = coalition_combat.state.edit("set US-4-Mech.reduced to yes")
    mixed = play(worn, "attack 1814 with US-1-Cav, US-4-Mech", "done", "done", "roll 1")
    assert "US-1-Cav would only be reduced, but US-4-Mech would be eliminated" in mixed.decision.prompt


def test_a_retreat_says_when_the_stacking_limit_splits_it(coalition_combat):
    # A corps and two divisions are four divisions, so they fit only in an empty hex.
    battle = "attack 1814 with US-1-Cav, US-4-Mech", "done", "done", "roll 3"
    assert "The stacking limit splits the stack" in play(coalition_combat.state, *battle).decision.prompt
    roomy = play(coalition_combat.state.edit("place NK-Lt-1 in 3114"), *battle)
    assert roomy.decision.prompt == "Retreat NK-620-Art, NK-IV-Inf-3 and NK-IV-Inf-8 one hex from 1814."


def test_road_mode_is_explained_to_the_coalition_alone(coalition_combat):
    moving = coalition_combat.do("done")
    for words in ("needs no road", "double movement points", "never next to the enemy", "destroys no site"):
        assert words in moving.state.decision.prompt
    assert "road" not in moving.do("done").state.decision.prompt


def test_air_supply_says_who_needs_it(coalition_combat):
    assert offer(coalition_combat.state, "air_supply").help.startswith("No unit needs it now")
    cut_off = coalition_combat.state.edit("place US-1-Cav in 3114")
    ring = (f"place NK-Lt-{n} in {hex_}" for n, hex_ in enumerate(cut_off.ask("neighbours(3114)").value, 1))
    assert offer(cut_off.edit(*ring), "air_supply").help.startswith("US-1-Cav is out of supply")


def told(game):
    return " ".join(sentence.text for sentence in game.log()[-1].story)


def test_an_attacker_at_a_distance_is_not_told_to_retreat(game):
    game = play(game, "done", "fight first", "attack 1813 with US-101-Amb", "done")
    assert "US-101-Amb attacked from a distance and stays put" in told(play(game, "use netcentric", "roll 1"))
    assert "except US-101-Amb, which attacked from a distance" in told(play(game, "done", "roll 1"))


def test_the_advance_after_a_dn_says_when_there_is_no_retreat_to_follow(game):
    game = play(game, "done", "fight first", "attack 1914 with US-1-Cav, US-4-Mech", "done", "use netcentric")
    assert "None retreated" in play(game, "roll 4", "roll 4").state.view("referee").decision.prompt


def test_the_help_names_a_hex_that_a_retreat_has_shielded(game):
    game = play(game, "done", "fight first", "attack 1713 with US-1-Arm, US-3-Mech", "done", "done", "roll 2")
    game = play(game, "retreat NK-IV-Inf-2, NK-IV-Inf-7 to 1613", "done")
    offers = game.state.view("referee").decision.offers
    assert "1613 is barred" in next(offer for offer in offers if offer.name == "attack").help
