"""Generated blocks and searches are held equal to the plain machine and `Drafting`, from their very first use."""

from itertools import combinations
from pathlib import Path
from random import Random

import pytest
from support import ON_THE_LIBRARY, ROOT, SKIRMISH

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl_interpreter.actions import legal
from kwdsl_interpreter.actions.decisions import Prompt, sampled
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.fast.evaluator import FastEvaluator
from kwdsl_interpreter.fast.fusion import fused
from kwdsl_interpreter.machine import Machine, placed
from kwdsl_interpreter.reference import ReferenceEvaluator

SMALL = [*map(str, sorted((ROOT / "examples/classics").glob("*.kw"))), str(SKIRMISH), *ON_THE_LIBRARY]
FIELD = """\
game "Field"
sides red, blue
rule 1 "Some units stand in two rows."
    board of squares labelled "ay" sized 12 by 2
    piece unit from "units.csv"
        side: side
        start: hex
    state total: number = 0
    state target: unit
    define forces(side) = each unit where unit.side is side and unit.hex is not nothing
rule 2 "The rule under test."
"""
FIGHT = """\
    action attack(defenders: set of unit in forces(blue), attackers: set of unit in forces(red))
        reads "attack {defenders} with {attackers}"
    sequence
        for unit in units: place unit in unit.start
        red must attack
"""
TOUCHING = "forbid attack unless every unit in attackers satisfies every foe in defenders satisfies near(unit, foe)"


def eager(book):
    """An engine of its own, which generates code for everything at once."""
    turn = turn_of(book.start())
    engine = Engine(turn.rules.program, turn.rules.engine.rules)
    engine.fast.patience = 0
    return engine, turn.position


def outcome(work, *args):
    try:
        return work(*args)
    except Fault as fault:
        return type(fault), fault.message, fault.span


def play_both(book, evaluator, decisions):
    """Gives the fault that both came to, if they came to one."""
    (engine, start), one, other = eager(book), Random(1), Random(1)
    judge, position = evaluator(engine.program), start
    judge.prompt_maker = None
    for _ in range(decisions):
        position = start if position.ending else position
        pending = engine.pending(position)
        if isinstance(pending, Prompt):
            answer = outcome(pending.sample, one)
            assert answer == outcome(Prompt(judge, position, pending.decide).sample, other)
            assert one.getstate() == other.getstate()
            if type(answer) is tuple:
                return answer
        else:
            answer = sampled(engine.fast, position, pending, one)
            other.setstate(one.getstate())
        after = outcome(engine.machine.answer, position, answer)
        assert after == outcome(Machine(judge).answer, position, answer)
        if type(position := after) is tuple:
            return after
    return None


@pytest.fixture
def field(write):
    def loaded(rules):
        rows = (
            f"{side}{n},{side},{x}{y}" for y, side in ((1, "red"), (2, "blue")) for n, x in enumerate("abcdefghijkl")
        )
        write("field/units.csv", "\n".join(("id,side,start", *rows)))
        return kwdsl.load(write("field/game.kw", FIELD + rules).parent)

    return loaded


@pytest.mark.parametrize("game", SMALL, ids=lambda game: Path(game).stem)
def test_small_games_go_as_under_the_reference_evaluator(game):
    assert play_both(kwdsl.load(game), ReferenceEvaluator, 60) is None


@pytest.mark.parametrize("game", kwdsl.games())
def test_the_wargames_go_as_under_the_plain_machine(game):
    assert play_both(kwdsl.load(game), FastEvaluator, 200) is None


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("after add: set total to 12 / (6 - total) - 12 / (6 - total) + total", "divides by zero"),
        ("after add when total is 4 and target.side is red: red wins", "This is nothing here"),
        ("after add when total is 4: set target.mark to yes\n    state unit.mark: truth = no", "nothing can be set"),
        ("after add when total is more than 2: set total to total * total * total", "more than 60 digits"),
        ("forbid add when total is 5", "no action is legal"),
        ("forbid add when total is 5 and target.side is red", "This is nothing here"),
        ("instead of add when total is 3: red wins\n    instead of add when total is 3: blue wins", "both apply"),
    ],
)
def test_a_fault_is_the_same_in_both(field, rules, message):
    game = "    action add: set total to total + 1\n    sequence\n        for t in 1 to 9: red must add\n"
    assert message in play_both(field(f"{game}    {rules}\n"), ReferenceEvaluator, 9)[1]


@pytest.mark.parametrize("limit", [3, 4, 5, 6, 9, 40])
def test_a_search_gives_up_at_the_same_draft_in_both(field, monkeypatch, limit):
    book = field(f"{FIGHT}    forbid attack unless count of attackers is 2 and count of defenders is 1\n")
    monkeypatch.setattr(legal, "SEARCH_LIMIT", limit)
    engine, position = eager(book)
    decide, judge = engine.pending(position).decide, FastEvaluator(engine.program)
    for seed in range(4):
        fast, plain = engine.fast.prompt_maker(position, decide), Prompt(judge, position, decide)
        assert outcome(fast.sample, Random(seed)) == outcome(plain.sample, Random(seed))


def test_sets_are_narrowed_from_a_ban_that_is_written_about_whole_sets(field, monkeypatch):
    """Each blue unit touches the red ones before it and on either side. Unnarrowed, this visits millions of drafts."""
    book = field(f"{FIGHT}    define near(a: unit, b: unit) = b.hex in neighbours(a.hex)\n    {TOUCHING}\n")
    groups = [set(group) for size in (1, 2, 3) for group in combinations(range(12), size)]
    expected = sum(all(abs(a - d) <= 1 for a in ours for d in theirs) for ours in groups for theirs in groups)
    visits, successors = [], legal.Drafting.successors
    monkeypatch.setattr(legal.Drafting, "successors", lambda *args: visits.append(1) or successors(*args))
    assert len(list(book.start().actions())) == expected
    assert len(visits) < 3 * expected


def test_a_kept_set_follows_any_change_of_places(field):
    rules = "    define zone(side) = set of neighbours(unit.hex) for unit in forces(side)\n"
    rules += "        where unit.hex.column is not total\n"
    book, random = field(FIGHT + rules), Random(1)
    (engine, position), rules = eager(book), turn_of(book.start()).rules
    questions, past = [rules.question(text) for text in ("zone(red)", "zone(blue)", "forces(red).hex")], [position]
    for _ in range(150):
        position = random.choice(past[-6:])
        places = list(position.facts[0])
        places[random.randrange(24)] = random.choice([*range(24), None] if places.count(None) < 1 else range(24))
        past.append(position := position.with_column(0, tuple(places)))
        if random.random() < 0.1:
            past.append(
                position := position.with_column(engine.program.attributes["total"].column, random.randrange(9))
            )
        plain = ReferenceEvaluator(engine.program)
        for question in questions:
            assert engine.fast.value(question, position, {}) == plain.value(question, position, {})


CHAINS = """\
    define tall(team: side) = each one in forces(team) where one.hex.row is 2
    define short(side) = forces(side) - tall(side)
    define risky(side) = each foe in short(side) where 1 / (foe.hex.column - total) is more than 0
    define spots(side) = set of unit.hex for unit in risky(side) where unit.hex.column is not 5
    define red_spots = short(red).hex
    define others(side) = (forces(side) - risky(blue)).hex
"""


def test_a_fused_chain_of_filters_gives_the_same_sets_and_the_same_faults(field):
    book, random, faults = field(FIGHT + CHAINS), Random(1), 0
    (engine, position), rules = eager(book), turn_of(book.start()).rules
    program = engine.program
    loops = [program.formulas[name].base for name in ("tall", "risky", "spots", "red_spots", "others")]
    assert [fused(program, loop) is not loop for loop in loops] == [True, True, True, True, False]
    questions = [
        rules.question(text) for text in ("tall(blue)", "spots(red)", "spots(blue)", "red_spots", "others(red)")
    ]
    for _ in range(150):
        position = placed(program, position, [random.randrange(24)], random.choice([*range(24), None]))
        if random.random() < 0.2:
            position = position.with_column(program.attributes["total"].column, random.randrange(30))
        plain = ReferenceEvaluator(program)
        for question in questions:
            expected = outcome(plain.value, question, position, {})
            assert outcome(engine.fast.value, question, position, {}) == expected
            faults += type(expected) is tuple
    assert 10 < faults < 300


@pytest.mark.parametrize(
    "exception", ["unit.start.column is 7 and hex.row is 2", "hex.row is 2 and unit.start.column is 7"]
)
def test_a_set_that_is_narrowed_to_some_places_keeps_the_pieces_that_are_excused(field, exception):
    book = field(
        '    action raid(hex in {b2}, party: set of unit in forces(red)) reads "raid {hex} with {party}"\n'
        "    sequence\n        for unit in units: place unit in unit.start\n        red must raid\n"
        "    forbid raid when count of party is more than 1\n"
        'rule 3 "Near."\n    forbid raid with unit unless unit.hex in neighbours(hex)\n'
        f'rule 4 "Far."\n    allow raid with unit when {exception} despite 3\n'
    )
    assert {action.text for action in book.start().actions()} == {f"raid b2 with red{n}" for n in (0, 1, 2, 6)}
    assert play_both(book, ReferenceEvaluator, 9) is None
