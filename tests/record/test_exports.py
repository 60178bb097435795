"""An exported scenario starts at the position, an exported example passes, and a page holds the ruling."""

import re
from contextlib import suppress
from functools import cache
from random import Random

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl.authoring.examples.suite import run_examples
from kwdsl.authoring.formatter import formatted
from kwdsl.bots import random_action

RULES = """
rule H1 "Each phase costs a ration as it opens. A side may plant a flag once, and holds the hexes that it enters."
    state rations: number = 20
    state hex.holder: side = nothing
    state side.motto: text = ""
    before any phase: set rations to rations - 1
    after unit enters hex: set hex.holder to unit.side
    action plant(unit in fielded(actor)): set actor.motto to "Here, we stay"
    offer plant in movement
    forbid plant when actor did plant this game
    forbid plant when times plant happened this game is 2
    extend piece unit
        | id   | side | strength | start |
        | 9 Pz | red  | 2        | 0101  |
    piece gun
        | id     |
        | Bertha |
    carry gun on unit
    before movement when turn is 1 and side is red: place Bertha on Able
"""


@pytest.fixture
def rules(write):
    return write("richer.kw", f'variant "Richer" of "{SKIRMISH}"\n{RULES}')


def played(book, seed, length, **options):
    game, random = kwdsl.Game.new(book, dice="manual", options=options), Random(seed)
    while game.state.actor and len(game.actions) < length:
        game = game.do(random_action(game.state, random))
    return game


def saved(write, text, base):
    """The file as its user would have it, once the first line says where a rulebook of their own is."""
    assert formatted(text) == text
    return write("out.kw", re.sub(r'(?m)^(variant ".*" of) ".*"$', lambda found: f'{found[1]} "{base}"', text))


def seen(state):
    """All that the referee sees, and the first few things that may be done."""
    view = state.view("referee")
    return view.pieces, view.hexes, view.tracks, view.phase, view.decision.prompt, state.choices("", "referee")


def test_a_scenario_starts_at_the_position_and_plays_on_alike(rules, write):
    game, exact = played(kwdsl.load(rules), 0, 22, long_game=True), 0
    for count in range(len(game.actions)):
        with suppress(kwdsl.UsageError):
            text = game.export("scenario", at=count)
            state, exact = kwdsl.load(saved(write, text, rules)).start(options={"long_game": True}), exact + 1
            assert "--option long_game" in text and seen(state) == seen(game.at(count))
            for later, action in enumerate(game.actions[count:], count + 1):
                state = state.apply(action)
                assert turn_of(state).position.facts == turn_of(game.at(later)).position.facts
    assert exact >= 4


@pytest.mark.parametrize("seed", range(2))
def test_an_example_of_any_question_passes(rules, write, seed):
    game, random = played(kwdsl.load(rules), seed, 22), Random(seed)
    values = ("rations", "fielded(red)", "red.motto", "Bertha.hex", "9 Pz.hex", "Able did move this phase", "7 / 2")
    bodies = []
    for count in random.sample(range(1, len(game.actions)), 5):
        for question in (game.actions[count], game.actions[count - 1], random.choice(values)):
            bodies.append(game.export("example", question, at=count).partition("\n\n")[2])
    results = run_examples(write("out.kw", f'variant "All" of "{rules}"\n' + "\n".join(bodies)), own=True)
    assert (results.passed, results.failed) == (15, 0)


LATER = {
    "ebb-and-flow": "begin at movement_phase when turn is 5 and side is un",
    "drive-on-pyongyang": "begin at combat_phase when turn is 3 and side is north_korea",
    "korean-war": "begin at operations_segment when turn is 3 and within second_action_phase",
    "fire-and-ice": "begin at activations when turn is 4 and side is un",
}


@cache
def real(name):
    return played(kwdsl.load(name), 1, 30)


@pytest.mark.parametrize("name", kwdsl.games())
def test_a_position_of_each_game_becomes_a_scenario(name, write):
    game = real(name).edit(LATER[name], force=True)
    state = kwdsl.load(saved(write, game.export("scenario", side="referee"), name)).start()
    assert seen(state) == seen(game.state)


@pytest.mark.parametrize("name", kwdsl.games())
def test_a_ruling_in_each_game_becomes_a_short_example(name):
    """The export compiles and runs it, and raises an error if it fails."""
    game = real(name)
    count = min(n for n, action in enumerate(game.actions) if action.startswith("move ") and "first" not in action)
    text = game.export("example", game.actions[count], at=count, side="referee")
    assert f'expect legal "{game.actions[count]}"' in text and text.count("    place ") < 8


@pytest.fixture
def battle():
    """Able, 3, is next to Yoke, 1, which is in the woods."""
    game = kwdsl.Game.new(kwdsl.load(SKIRMISH), dice="manual")
    return game.edit("place Able in 0302", "place Yoke in 0303", "begin at combat when side is red")


def test_an_example_keeps_only_what_matters(battle):
    text = battle.export("example", "result", suppose=["attack Yoke with Able", "roll 5"])
    assert text.partition("\n\n")[2].splitlines()[1:] == [
        "    begin at combat when turn is 1 and side is red",
        "    place Able in 0302",
        "    place Yoke in 0303",
        '    play "attack Yoke with Able", "roll 5"',
        "    expect result is routed",
    ]


def test_an_example_keeps_the_piece_that_is_in_the_way_and_a_deed_from_before_an_edit():
    game = kwdsl.Game.new(kwdsl.load(SKIRMISH)).do("move Able to 0101").edit("place Yoke in 0202")
    blocked, again = (game.export("example", question) for question in ("move Baker to 0202", "move Able to 0102"))
    assert "place Yoke in 0202" in blocked and "Zebra" not in blocked and "because 5" in blocked
    assert "note that Able did move this" in again and "because 4 move" in again


def test_the_outcome_is_an_example_too(battle):
    game = battle.edit("place (each unit where unit.side is blue) - {Yoke} in casualties")
    assert "expect red wins because 8" in game.do("attack Yoke with Able").do("roll 5").export("example", "outcome")


def test_a_supposed_figure_is_not_dropped_in_silence(battle):
    for kind, question in (("scenario", ""), ("example", "Able.strength")):
        with pytest.raises(kwdsl.UsageError, match="A supposed figure cannot go"):
            battle.export(kind, question, suppose=["set Able.strength to 9"])
    assert "is 9" in battle.export("page", "Able.strength", suppose=["set Able.strength to 9"])


def test_a_scenario_says_where_it_cannot_start(battle):
    with pytest.raises(kwdsl.UsageError, match="middle of an action, and `attack` is under way"):
        battle.do("attack Yoke with Able").export("scenario", force=True)
    moved = kwdsl.Game.new(kwdsl.load(SKIRMISH)).do("move Able to 0101")
    with pytest.raises(kwdsl.DoubtfulEdit, match="forgets that `Able did move this movement`"):
        moved.export("scenario")
    assert "# Unlike the position that it was made from: It forgets" in moved.export("scenario", force=True)


@pytest.mark.parametrize(
    ("kind", "question", "message"),
    [
        ("pgae", "turn", "Did you mean page?"),
        ("page", "", "needs a question"),
        ("scenario", "turn", "only a position"),
        ("page", "attack Yolk with Able", "Yoke"),
        ("example", "attack Yolk with Able", "Yoke"),
        ("example", "Able", "neither"),
        ("example", "outcome", "not over"),
    ],
)
def test_a_bad_request_says_what_is_wrong(battle, kind, question, message):
    with pytest.raises(kwdsl.UsageError, match=message):
        battle.export(kind, question)


def test_a_page_holds_the_answer_and_its_rules_and_loads_nothing(battle):
    page = battle.export("page", "shifts", suppose=["attack Yoke with Able"])
    assert "Woods shift the odds one column left." in page and "<code>attack Yoke with Able</code>" in page
    assert "<svg" in page and not re.search(r"<script|<link|<img|src=|https?:", page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))


def test_a_page_keeps_text_as_text(write):
    rule = 'rule H "<script>x</script>"\n    forbid move when unit is Able\n    house "<img src=x>"\n'
    game = kwdsl.Game.new(kwdsl.load(write("v.kw", f'variant "<b>" of "{SKIRMISH}"\n{rule}')))
    page = game.export("page", "move Able to 0101")
    assert "&lt;script&gt;" in page and not re.search(r"<script|<img|<b> ", page)


def test_a_side_with_secrets_kept_from_it_gets_only_a_page_of_what_it_sees(write):
    rule = 'rule H "Fog."\n    hide all but side, place of unit from enemy(unit.side)\n'
    game = kwdsl.Game.new(kwdsl.load(write("v.kw", f'variant "V" of "{SKIRMISH}"\n{rule}')))
    for kind, question in (("scenario", ""), ("example", "done")):
        with pytest.raises(kwdsl.UsageError, match="Rule H can hide things from red"):
            game.export(kind, question)
    assert "Yoke" not in game.export("page", "fielded(blue)")
    assert "Yoke" in game.export("page", "fielded(blue)", side="referee")


def test_the_page_of_an_attack_has_its_odds(battle):
    attack = "attack Yoke with Able"
    for question in (attack, f"odds {attack}", f"the odds of {attack}"):
        page = battle.export("page", question)
        assert "<h2>The odds</h2>" in page and re.search(r"5-6 +33% +routed +Yoke is lost", page)
    assert "The odds</h2>" not in battle.export("page", "Able")
