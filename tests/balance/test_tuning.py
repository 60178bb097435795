import json
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from support import SKIRMISH
from typer.testing import CliRunner

import kwdsl
from kwdsl.api.state import State, turn_of
from kwdsl.balance.job import plan
from kwdsl.balance.journal import Journal
from kwdsl.balance.play import play
from kwdsl.balance.tuning.figures import figures_of, ranges_of, written
from kwdsl.balance.tuning.tuner import Tuner
from kwdsl.bots import doctrine_action
from kwdsl.cli import app as cli
from kwdsl.referee.guessing.figures import Figure, with_figures
from kwdsl.referee.turn import Turn

DARTS = """
game "Darts"
language 1
sides red, blue

rule 1 "Each side throws once. The nearer to 14 wins, after a die has spoiled each throw."
    state side.miss: number = 0
    value bull = 14
    action throw(mark: number in 0 to 20)
        roll wobble on d6
        set actor.miss to greater(mark - bull, bull - mark) + wobble
    sequence
        red must throw
        blue must throw
        for side in sides: if side.miss is less than enemy(side).miss: side wins
        nobody wins

doctrine D1 "Throw at the aim."
    value aim = 6
    value care = 1/2
    value bias = 0
    value spin = -2
    value nerve = 3
    add 1 to nerve when bias is 1
    score throw by 0 - greater(mark - aim, aim - mark)
"""
SHORT = ("--figure", "aim=0..20", "--rounds", 3, "--pairs", 4, "--check", 5)


@pytest.fixture
def darts(write):
    return write("darts.kw", DARTS)


@pytest.fixture
def tune(tmp_path, monkeypatch, darts):
    monkeypatch.chdir(tmp_path)

    def ran(*args, game="darts.kw", status=0):
        where = [] if "--jobs" in args else ["--jobs", "1"]
        result = CliRunner().invoke(cli.app, ["tune", str(game), *map(str, args), *where], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in args else " ".join(result.output.split())

    return ran


def test_it_finds_the_best_figure_and_writes_a_variant_that_can_be_tuned_again(tune):
    found = tune("--figure", "aim=0..20", "--rounds", 12, "--check", 30, "--json")
    (aim,) = found["figures"]
    assert aim["old"] == "6" and aim["new"] in ("13", "14", "15")
    assert found["check"]["verdict"] == "better" and found["check"]["lead"]["low"] > 0
    assert all(one["new"] > 25 and one["old"] < 5 for one in found["check"]["wins"])
    assert doctrine_action(kwdsl.load(found["variant"]).start(), Random(1)).text == f"throw {aim['new']}"

    for limits in ("care=1..2", "care=3..4"):
        found = tune("--figure", limits, "--rounds", 1, "--check", 1, "--json", game=found["variant"])
    figures = figures_of(kwdsl.load(found["variant"]).start())
    assert (figures["aim"], figures["care"]) == (int(aim["new"]), 3)


ONE_SIDED = DARTS.replace("        for side in sides: if", "        red wins\n        for side in sides: if")


@pytest.mark.parametrize("margin", ["red=blue.miss - red.miss", "Blue = red.miss - blue.miss"])
def test_a_margin_tunes_a_game_that_one_side_always_wins(tune, write, margin):
    asked, game = ("--figure", "aim=0..20", "--rounds", 12, "--check", 10), write("one-sided.kw", ONE_SIDED)
    assert "aim stays 6" in tune(*asked, "--rounds", 2, "--out", "plain", game=game)
    found = tune(*asked, "--margin", margin, "--out", "out", "--json", game=game)
    assert 12 <= int(found["figures"][0]["new"]) <= 16
    assert (found["check"]["verdict"], found["check"]["better"], found["check"]["by_margin"]) == ("better", 10, 10)
    assert "margin decided 10 of those pairs" in " ".join(Path(found["variant"]).read_text().replace("#", "").split())
    assert "differs in its margin" in tune(*asked, "--out", "out", game=game, status=2)


def test_a_win_outweighs_any_margin(tune):
    found = tune("--figure", "aim=13..15", "--rounds", 1, "--check", 6, "--margin", "red=red.miss", "--json")
    assert (found["check"]["better"], found["check"]["by_margin"]) == (6, 0)


@pytest.mark.parametrize(
    ("margin", "message"),
    [
        ("red.miss", "is not a margin"),
        ("", "is not a margin"),
        ("green=red.miss", "There is no side 'green'"),
        ("red=red.miss is 2", "is not a number"),
        ("red=red.mist", "mist"),
    ],
)
def test_a_bad_margin_is_refused_before_anything_is_written(tune, margin, message):
    assert message in tune("--margin", margin, "--out", "out", status=2)
    assert not Path("out").exists()


def test_it_says_first_what_it_will_tune_and_how_many_games_that_takes(tune):
    opening = (
        "Tuning aim (now 6, range 0..20). It will play 3 rounds of 8 games, and then 10 games to check the result."
    )
    assert tune(*SHORT).startswith(opening)


def test_a_figure_that_does_not_matter_stays(tune):
    said = tune("--figure", "care", "--rounds", 2, "--out", "out")
    assert "care stays 0.5" in said and "no variant was written" in said
    assert not list(Path("out").glob("*.kw"))


@pytest.mark.parametrize(
    ("figure", "verdict"),
    [("aim=0..1", "are worse than the old"), ("care=1..2", "cannot tell whether")],
)
def test_figures_that_are_no_better_are_not_called_so(tune, figure, verdict):
    assert verdict in tune("--figure", figure, "--rounds", 1, "--check", 20, "--out", "out")
    assert verdict in Path("out/tuned.kw").read_text()


def test_each_side_plays_by_its_own_figures_and_the_check_has_fresh_seeds(darts):
    seen = []

    def played(job, tasks):
        results = [play(job, task) for task in tasks]
        seen.append((job, results))
        return results

    Tuner(plan(str(darts), max_actions=10), ["aim=13..15"], pairs=2).run(rounds=2, check=4, play=played)
    *rounds, (job, results) = seen
    assert not {one.game for one in results} & {one.game for _, earlier in rounds for one in earlier}
    for result in results:  # An aim of 13 to 15 beats one of 6, whatever the dice.
        aims = {side: figures[0].value for side, figures in job.figures[result.task].items()}
        assert aims.pop(result.winner) >= 13 and list(aims.values()) == [6]
    assert sorted(one.winner for one in results) == ["blue"] * 4 + ["red"] * 4


def test_a_side_plays_by_a_figure_as_it_would_by_the_variant(write):
    def course(state):
        random = Random(1)
        while state.actor:
            yield (action := doctrine_action(state, random)).text
            state = state.apply(action.text)

    heading = 'variant "V" of "{}"\n'.format
    base = write("a.kw", heading(SKIRMISH) + 'doctrine X "x"\n    value zeal = 9\n    score attack by zeal\n')
    timid = write("b.kw", heading("a.kw") + 'doctrine Y "y"\n    replace value zeal = -99\n')
    start = kwdsl.load(base).start()
    figured = State(Turn(with_figures(turn_of(start).rules, Figure("zeal", (), -99)), turn_of(start).position))
    assert list(course(figured)) == list(course(kwdsl.load(timid).start())) != list(course(start))


def test_the_files_do_not_depend_on_workers_or_interruptions(tune, outputs, monkeypatch):
    def add_and_stop(journal, results):
        real_add(journal, results)
        if len(journal.results) >= 10:
            raise KeyboardInterrupt

    tune(*SHORT, "--out", "one")
    tune(*SHORT, "--out", "two", "--jobs", 2)
    real_add = Journal.add
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add", add_and_stop)
        said = tune(*SHORT, "--out", "cut", status=130)
    kept = len(Path("cut/journal.txt").read_text().splitlines()) - 1
    assert f"{kept} of 34 games are kept in cut" in said
    assert f"{kept} games from earlier" in tune(*SHORT, "--out", "cut")
    assert outputs("one") == outputs("two") == outputs("cut") and "tuned.kw" in outputs("one")

    tune(*SHORT, "--rounds", 5, "--out", "one")
    tune(*SHORT, "--rounds", 5, "--out", "five")
    assert outputs("one")["tuned.kw"] == outputs("five")["tuned.kw"]
    assert "differs in its pairs in a round" in tune(*SHORT, "--pairs", 2, "--out", "one", status=2)
    assert "differs in its figures" in tune("--figure", "aim", "--pairs", 4, "--out", "one", status=2)


def test_ranges(darts):
    start = kwdsl.load(darts).start()
    limits = {one.name: (one.low, one.high, one.step) for one in ranges_of(start, [])}
    assert limits == {"aim": (0, 12, 1), "care": (0, 1, Fraction(1, 100)), "spin": (-4, 0, 1)}
    (aim,) = ranges_of(start, ["AIM = -1 .. 9.0"])
    assert [written(aim.at(share)) for share in (0, 0.333, 1)] == ["-1", "2.3", "9"]
    assert written(Fraction(1, 3)) == "1/3"


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        (["aims"], "There is no figure 'aims'. Did you mean"),
        (["bull"], "bull cannot be tuned"),
        (["nerve"], "nerve cannot be tuned"),
        (["bias"], "bias is 0"),
        (["aim=9..2"], "'9..2' is not a range"),
        (["aim=3"], "'3' is not a range"),
        (["aim", "aim=1..2"], "given twice"),
    ],
)
def test_bad_figures_are_refused_before_anything_is_written(tune, figures, message):
    assert message in tune(*(f"--figure={one}" for one in figures), "--out", "out", status=2)
    assert not Path("out").exists()


def test_a_game_without_figures_is_told_how_to_name_one(tune, write):
    assert "no figure to tune" in tune(game=write("bare.kw", DARTS.partition("doctrine")[0]), status=2)


def test_games_that_do_not_finish_are_reported(tune, write):
    assert "No pair of games in the first round finished. Still in" in tune("--max-actions", 1, status=2)
    risky = write("risky.kw", DARTS + "    score throw by 1 / (aim - 14)\n")
    found = tune("--figure", "aim=0..20", "--rounds", 8, "--pairs", 2, "--check", 2, "--json", game=risky)
    assert found["unfinished"] > 0 and "zero" in found["problem"]
