"""The pruned search for legal actions is held equal to brute force, on small positions of the real games."""

from collections import Counter
from dataclasses import replace

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.authoring.examples.suite import Suite
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.verify.steps import PlayStep, RunStep
from kwdsl.referee.rehearsal import Rehearsal
from kwdsl_interpreter.actions.decisions import LegalAction
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.actions import Timing

from .brute_force import BruteForce

# Each is the title of one of the game's own examples, and how many of its actions are played before the comparison.
# The examples have few pieces, so every candidate can be tried. Any example with a small decision can be added.
POSITIONS = {
    "drive-on-pyongyang": [
        ("Who may attack (11.1, 11.3, 11.18, 11.24)", 0),
        ("A retreat goes as far as it can (11.20): it cannot choose a dead end", 4),
        ("Attackers in two hexes retreat apart (11.12, 11.20)", 3),
        ("A stray warhead on a South Korean city (4.2, 15.1, 15.2, 15.3, 15.5, 15.6, 15.7)", 5),
        ("What a pause forbids (9.3, 9.4): discretionary", 0),
        ("DN at the boundary, and the pursuit (4.4, 11.12, 11.20, 11.21, 12.4): a 4", 9),
        ("A stack splits if it must (11.20)", 3),
        ("Separate stacks retreat in their owner's order (11.20)", 3),
        ("A netcentric advance is made once, and leads away from the battle (11.21): once", 7),
    ],
    "ebb-and-flow": [
        ("One attack for each unit, one on each stack, and never two armies together", 0),
        ("Bugging out, and the pursuit (10.18, 10.19, 10.21): two hexes and a step", 4),
        ("Bugging out, and the pursuit (10.18, 10.19, 10.21): three hexes", 7),
        ("A displaced unit needs a hex with room and no enemy (10.18)", 5),
        ("A momentum attack (10.14, 10.19, 10.20): only by those that advanced, and with the US division", 4),
        ("Taking Seoul or Inchon wins at once, even out of supply: Inchon", 0),
        ("Units advance from one hex at a time, and each only once (10.19)", 5),
        ("A retreat into a full hex: and a refuge must be free of enemy zones", 5),
    ],
    "fire-and-ice": [
        ("An invasion, its bombardment and its surprise (11.3.1, 14.6)", 0),
        ("A US retreat through a zone (5.6, 6.2, 12.1.1): disrupted, with only tanks used", 5),
        ("From the box to the port costs 1, or 2 in an enemy zone (4.1, 11.3.1)", 3),
        ("Surprise lengthens exploitation (14.6)", 5),
        ("An HQ is displaced (9.1)", 4),
    ],
    "korean-war": [
        ("Amalgamation (10.0, 10.2): not across nations", 1),
        ("An enemy's entry removes an entrenchment, and a friend's does not (7.5)", 3),
        ("An air unit with no Interdiction value does not interdict (15.0)", 0),
        ("What bars a build-up (10.0, 10.1)", 1),
        ("The printed example of combat (9.3)", 4),
        ("A retreat takes no city, but a later activation does (14.1)", 5),
        ("The Reconstitute Track's timing (3.0, 13.2, 14.2)", 28),
        ("UN amalgamation (10.0, 10.2): two RPL2s make one division, which keeps three assets", 1),
    ],
}

# A closed ban that is wrongly pruned as growing shows only where a larger set lifts it, and a price that is wrongly
# ignored only where it is too high. A game's declarations do not say whether either can happen.
ALSO_EXERCISED = {
    "drive-on-pyongyang": {"ban lifted by a larger set", "preference within groups"},
    "fire-and-ice": {"ban lifted by a larger set", "price too high"},
    "korean-war": {"ban lifted by a larger set", "price too high"},
}


def decision(suite, title, played):
    """An example's program, and the decision that waits after so many of its actions."""
    (example,) = (example for example in suite.examples if example.title == title)
    steps = [step for step in example.steps if isinstance(step, RunStep | PlayStep)]
    stops = [*(index for index, step in enumerate(steps) if isinstance(step, PlayStep)), len(steps)]
    engine = Engine(example.program, suite.rules)
    rehearsal = Rehearsal(replace(example, steps=steps[: stops[played]]), engine, {}, noting=False)
    assert rehearsal.failure() is None
    return example.program, engine.pending(rehearsal.position)


def declared_features(program):
    features = set()
    for action in program.actions.values():
        features.update(f"{parameter.mode} parameter" for parameter in action.parameters)
        features.update(f"{ban.timing} ban" for ban in action.bans if ban.timing is not Timing.CLOSED)
        if action.preferences:
            features.add("preference")
    if any(offer.price for offer in program.offers):
        features.add("price")
    return features


def counted(listing):
    """Order does not matter, but an action that is listed twice does."""
    return Counter((offer.action, tuple(sorted(env.items())), price) for offer, env, price in listing)


def compare(suite, title, played):
    """Holds the search equal to brute force at one decision, and gives the features that made a difference there."""
    program, prompt = decision(suite, title, played)
    model = BruteForce(program, prompt)
    expected = list(model.listing())
    listed = [(one.offer, one.env, one.cost) for one in prompt.answers() if isinstance(one, LegalAction)]
    assert expected, title
    assert counted(listed) == counted(expected), title

    # Whether an offer has any legal action is a search of its own, which stops at the first that it finds.
    possible = {offer for offer in prompt.offers if offer.manner != "unlisted" and prompt.is_possible(offer)}
    assert possible == {offer for offer, _, _ in expected}, title
    return model.exercised


@pytest.mark.parametrize("game", kwdsl.games())
def test_the_search_lists_what_brute_force_lists(game):
    suite, exercised = Suite(gather(game, ()), "", False), set()
    for title, played in POSITIONS[game]:
        exercised |= compare(suite, title, played)
    assert (declared_features(suite.program) | ALSO_EXERCISED.get(game, set())) - exercised == set()


def test_allocations_to_several_pieces_under_preferences_that_conflict(write):
    """The games' examples allocate to only one piece, and their preferences never pull in opposite directions."""
    variant = f"""
        variant "Scatter" of "{SKIRMISH}"
        rule S "Each company that scatters goes next door. As many go as can, and then as far west as they can."
            action scatter(force: set of unit in fielded(actor), refuge: hex for each of force)
                reads "scatter {{force}} to {{refuge}}"
                for unit in force: place unit in refuge[unit]
            forbid scatter with unit unless refuge[unit] in neighbours(unit.hex)
            prefer scatter with greatest count of force
            prefer scatter with least (sum of refuge[unit].column for unit in force)
            instead of movement: side must scatter
        example "Two companies scatter"
            place Able in 0403
            place Baker in 0202
            expect legal "scatter Able, Baker to 0303, 0102"
        """
    suite = Suite(gather(write("scatter.kw", variant), ()), "", False)
    assert compare(suite, "Two companies scatter", 0) >= {"each parameter", "preference"}


@pytest.mark.parametrize("group", ["unit", "unit.hex", "{unit.strength}"])
def test_a_preference_within_groups_before_and_after_others(write, group):
    variant = f"""
        variant "Flight" of "{SKIRMISH}"
        rule S "Each company flees as far west as it can, and then as far north. None flees to 0102 if it can help it."
            action flee(unit in fielded(actor), hex in neighbours(unit.hex)) reads "flee {{unit}} to {{hex}}"
                place unit in hex
            prefer flee when hex is not 0102
            prefer flee for the same {group} with least hex.column
            prefer flee for the same {group} with least hex.row
            instead of movement: side must flee
        example "Two companies flee"
            place Able in 0403
            place Baker in 0202
            expect after "flee Able to" only "0303"
            expect after "flee Baker to" only "0103"
        """
    suite = Suite(gather(write("flight.kw", variant), ()), "", False)
    assert compare(suite, "Two companies flee", 0) >= {"preference", "preference within groups"}
    (example,) = (example for example in suite.examples if example.title == "Two companies flee")
    assert Rehearsal(example, Engine(example.program, suite.rules), {}, noting=False).failure() is None
