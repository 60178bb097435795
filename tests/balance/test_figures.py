"""What is counted, in games whose course can be worked out by hand."""

import csv
import io
import re
import shlex
from html.parser import HTMLParser
from pathlib import Path
from random import Random

import pytest
from support import ROOT, SKIRMISH, flat
from typer.testing import CliRunner

from kwdsl.balance.job import plan
from kwdsl.balance.probe import Probe
from kwdsl.balance.report.wording import spread
from kwdsl.balance.summary import _spread
from kwdsl.bots import random_action
from kwdsl.cli import app as cli

DIE = """
    game "Die"
    language 1
    sides high "High", low "Low"
    rule 1 "High throws a die, and wins on four or more."
        value total(die: number) = die
        action throw
            roll die on d6
            if total(die) is at least 4: high wins
            otherwise: low wins
        sequence
            high must throw
"""

MARCH = """
    game "March"
    language 1
    sides red, blue
    rule 1 "A lane of five squares."
        board of squares labelled "ay" sized 5 by 1
        piece unit from "units.csv"
            side: side
            start: hex
        define forces(side) = each unit where unit.side is side
    rule 2 "Red marches once, and then attacks in each of three turns."
        state turn: number = 1
        sequence
            for unit in units: place unit in unit.start
            red must move
            for turn in 1 to 3
                red must attack
            blue wins
    rule 3 "A march ends in d1."
        value cost(to: hex) = 1
        route march(unit) from unit.hex paying cost(to) within 9
        action move(unit in forces(actor), path: path along march(unit)) reads "move {unit} to {path}"
            move unit along path
        forbid move unless path.end is d1
    rule 4 mud "Mud on the way costs more."
        add 1 to cost when to is b1
    rule 4 beyond "So does mud that the search sees, and the march never enters."
        add 1 to cost when to is e1
    rule 5 wall "A wall bars the lane."
        forbid march when to is c1
    rule 5 gate "But not to Red."
        allow march when unit.side is red despite 5 wall
    rule 5 halt "A march stops before the enemy."
        stop march when to is d1
    rule 6 "An attack has a strength."
        value might(unit) = 1
        {attack}
    rule 7 always "Red is mighty."
        add 1 to might when unit.side is red
    rule 7 late "From the second turn, more so."
        add 1 to might when turn is at least 2
    rule 7 never "Blue would be too."
        add 1 to might when unit.side is blue
"""
ATTACKS = {
    "a hex": "action attack(target: hex in forces(blue).hex, unit in forces(red)) odds of result",
    "an enemy piece": "action attack(target: unit in forces(blue), unit in forces(red)) odds of result",
    "an occasion": """procedure battle(own: unit, targets: set of hex)
            fix foes = targets.units
        action attack(unit in forces(red)) odds of result
            do battle(unit, forces(blue).hex)""",
    "no odds": "action attack(target: unit in forces(blue), unit in forces(red))",
}


@pytest.fixture
def march(write):
    write("units.csv", "id,side,start\nAble,red,a1\nZebra,blue,e1\n")
    body = "\n            fix result = might(unit)"
    return lambda attack="a hex": write("march.kw", MARCH.replace("{attack}", ATTACKS[attack] + body))


def sheet(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding="utf-8-sig"))))


def test_rules_count_once_for_each_action_in_which_they_apply(simulate, march):
    (arm,) = simulate(march(), "--games", 2, "--json")["arms"]
    times = {use["rule"]: use["times"] for use in arm["rules"]}
    a_game = {"3": 1, "4 mud": 1, "4 beyond": 0, "5 gate": 1, "5 halt": 1, "7 always": 3, "7 late": 2, "7 never": 0}
    assert {rule: times[rule] for rule in a_game} == {rule: 2 * count for rule, count in a_game.items()}
    assert times["1"] is None and times["5 wall"] is None
    assert arm["actions"] == {"mean": 4, "least": 4, "median": 4, "greatest": 4}
    assert arm["turns"]["median"] == 3
    assert arm["endings"] == [{"winner": "blue", "winners": ["blue"], "rule": "2", "games": 2}]


@pytest.mark.parametrize("attack", ATTACKS)
def test_the_fighting_is_where_the_enemy_stands(simulate, march, attack):
    (arm,) = simulate(march(attack), "--games", 2, "--out", "out", "--json")["arms"]
    assert arm["fighting"] == ({} if attack == "no odds" else {"e1": 6})
    assert ("<title>e1: 6</title>" in Path("out/report.html").read_text(encoding="utf-8")) == (attack != "no odds")


def test_counting_does_not_change_the_game(ebb):
    probe, state, random = Probe(ebb, "historical", {}), ebb.start(), Random(1)
    while not probe.fights or state.actor == "chance":
        action = random_action(state, random)
        probe.take(action)
        state = state.apply(action)
        assert probe.state == state


def test_a_pair_shares_its_dice_even_when_the_variant_rolls_others(simulate, write, variant):
    rules = 'rule V "A die for show, and one more pip."\n    add 1 to total\n    before throw\n        roll show on d6'
    found = simulate(
        write("die.kw", DIE), "--against", variant(rules, "die.kw"), "--games", 300, "--out", "o", "--json"
    )
    base, changed = (arm["wins"][0] for arm in found["arms"])
    high, low = found["changes"]
    assert (high["lost"], low["gained"], high["gained"]) == (0, 0, changed["games"] - base["games"])
    for estimate, truth in ((base["rate"], 3 / 6), (changed["rate"], 4 / 6), (high["change"], 1 / 6)):
        assert estimate["low"] < truth < estimate["high"]
    assert found["bots"] == {"high": "search", "low": "search"}  # It has no doctrine.
    row = sheet("o/wins.csv")[-1]
    assert (row["side"], int(row["games"]), float(row["low"])) == ("low", -high["gained"], -high["change"]["high"])
    assert sum(row["winner"] == "high" for row in sheet("o/games.csv")) == base["games"] + changed["games"]


def test_a_variant_that_changes_nothing_leaves_every_game_alone(simulate, variant):
    idle = variant('option dummy "Nothing."\nrule V "Nothing."\n    add 0 to shifts when dummy')
    options = ("--option", "dummy", "--option", "long-game=on")
    found = simulate(SKIRMISH, "--against", idle, *options, "--games", 6, "--out", "o", "--json")
    assert [arm["options"] for arm in found["arms"]] == [{"long_game": True}, {"long_game": True, "dummy": True}]
    games = [(row["game"], row["winner"], row["actions"]) for row in sheet("o/games.csv")]
    assert games[:6] == games[6:] and len({game[1:] for game in games}) > 1
    assert found["changes"][0]["change"] == {"value": 0, "low": -0.3903, "high": 0.3903}  # z² / (6 + z²)


def test_each_side_has_its_own_bot(simulate, write, variant):
    write(
        "duel.kw",
        DIE.replace("high must throw", "high must throw or yield") + "        action yield\n            low wins\n",
    )
    timid = variant('doctrine D "Give up."\n    score yield by 1', "duel.kw")
    wins = [
        simulate(timid, "--games", 30, "--bot", f"{side}=random", "--json")["arms"][0]["wins"][0]["games"]
        for side in ("low", "HIGH")
    ]
    assert wins[0] == 0 < wins[1]


def test_a_fault_is_reported_with_a_record_that_shows_it(simulate, write, variant):
    faulty = variant('rule V "A six divides by zero."\n    add 0 / (6 - die) to total', "die.kw")
    job = (write("die.kw", DIE), "--against", faulty, "--games", 40, "--out", "o")
    found = simulate(*job, "--json")
    (fault,) = found["arms"][1]["unfinished"]
    assert fault["problem"].startswith("v/v.kw:3:") and fault["action"] == "roll 6"
    assert found["pairs"] == found["arms"][1]["finished"] == 40 - len(fault["games"])
    assert {row["winner"] for row in sheet("o/games.csv")[:40] if int(row["game"]) in fault["games"]} == {"high"}
    command = re.search("See it: kwdsl (.*)", simulate(*job))[1]
    assert "This divides by zero." in CliRunner().invoke(cli.app, shlex.split(command)).output


def test_a_game_that_does_not_end_is_given_up(simulate):
    pig = ROOT / "examples/classics/pig.kw"
    printed = simulate(pig, "--bot", "random", "--games", 3, "--max-actions", 10, "--out", "o", status=1)
    assert "3 games did not end (no. 1, 2, 3)" in printed
    assert [row["result"] for row in sheet("o/games.csv")] == ["unending"] * 3
    assert "Still in Turn after 10 actions" in Path("o/report.html").read_text(encoding="utf-8")


def test_every_output_warns_and_words_stay_words(simulate, write, variant, outputs):
    write("die.kw", DIE.replace('"High"', '"<script>"').replace('"Die"', '"<img src=x>"'))
    made_up = variant('rule 1.10 "<iframe>"\n    add 1 to total\n    reconstructed "A guess."', "die.kw", "<script>")
    printed = simulate("die.kw", "--against", made_up, "--games", 2, "--out", "o")
    texts = {name: data.decode() for name, data in outputs("o").items() if name != "journal.txt"}
    assert sorted(texts) == ["games.csv", "report.html", "rules.csv", "summary.json", "wins.csv"]
    assert all("bots playing on reconstructed components" in flat(text) for text in (printed, *texts.values()))
    assert sheet("o/rules.csv")[-1]["rule"] == "'1.10"
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.update((tag, *dict(attributes)))
    parser.feed(texts["report.html"])
    assert "svg" in found and not found & {"script", "img", "iframe", "link", "src", "href"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--bot", "green=random"], "There is no side 'green'"),
        (["--bot", "red=randon"], "There is no bot 'randon'"),
        (["--bot", "random", "--bot", "doctrine"], "Two bots are given for every side"),
        (["--option", "short"], "There is no option 'short'"),
        (["--scenario", "x"], "There is no scenario 'x'"),
        (["--against", "missing.kw"], "There is no such variant"),
        (["--against", "v.kw", "--variant", "v.kw"], "nothing to compare"),
        (["--games", "0"], "--games"),
        (["--jobs", "2", "--scheduler", "tcp://127.0.0.1:0"], "--jobs is for this machine"),
        (["--out", "v.kw"], "is not a folder"),
        (["--out", "v.kw/in"], "cannot be written"),
        (["--out", "."], "holds other files"),
    ],
)
def test_bad_usage_is_named_and_writes_nothing(simulate, variant, tmp_path, args, message):
    variant('rule V "Longer."\n    add 1 to last_turn')
    assert message in simulate(SKIRMISH, *args, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["v.kw"]


def test_a_game_without_doctrine_says_so_before_play_and_beside_the_figures(simulate, march):
    shown = " ".join(simulate(march(), "--games", 1, "--out", "out").split())
    before, _, after = shown.partition("bots: search")
    for text in (before, after, Path("out/report.html").read_text(encoding="utf-8")):
        assert "This game has no doctrine" in text and "docs/library.md" in text
    assert "no doctrine" not in simulate(march(), "--games", 1, "--bot", "random")
    assert not plan(str(SKIRMISH), max_actions=1).caveat


@pytest.mark.parametrize(("values", "median"), [([23, 41], "32"), ([23, 42], "32.5"), ([50, 23, 41], "41")])
def test_the_median_of_an_even_number_of_games_is_midway(values, median):
    assert spread(_spread(values)).startswith(f"median {median},")
