import multiprocessing
import shlex

import pytest
from support import GAMES, SKIRMISH

import kwdsl
from kwdsl.authoring.invariants import broken_invariants, check_leaks
from kwdsl.bots import TRIAL_BOTS
from kwdsl.trials import shrink
from kwdsl.trials.soak import soak

GAME = """\
game "Steps"
sides red, blue
rule 1 "Each side in turn counts up, by one to three, or idles. The game ends when the count comes to twelve."
    state total: number = 0
    state plan: number = 1
    hide plan from blue
    action add(n: number in 1 to 3): set total to total + n
    action idle
    sequence
        repeat until total is at least 12
            for side in sides
                phase "Turn": side must add or idle
rule 2 "The fault."
"""
LINE = GAME.count("\n") + 1
DECISION = LINE - 2

# Each with the line that is blamed. All need a total of 7, which takes three actions at the least.
PLANTED = {
    "dead_end": ("forbid add or idle when total is 7", DECISION),
    "endless": ("forbid add when total is 7", DECISION),
    "invariant": ("always total is not 7", LINE),
    "error": ("after add: fix share = 1 / (total - 7)", LINE),
    "leak": ("forbid idle when total is 7 and plan is 2", LINE),
}


@pytest.fixture
def planted(write):
    return lambda *clauses: write("steps.kw", GAME + "".join(f"    {clause}\n" for clause in clauses))


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_fault_is_found_and_its_short_record_leads_to_it(kind, planted, run):
    clause, line = PLANTED[kind]
    path = planted(clause)
    (found,) = run("soak", path, "--games", 20, "--jobs", 1, "--json", status=1)["findings"]
    assert (found["kind"], found["file"], found["line"]) == (kind, str(path), line)
    assert "Steps" in run("show", found["record"])
    game, (action,) = kwdsl.Game.open(found["record"]), found["then"]
    assert sum(int(text.split()[1]) for text in (*game.actions, action) if text != "idle") == 7
    assert 2 <= len(game.actions) == found["actions"] <= 7
    if kind in ("dead_end", "error"):
        with pytest.raises(kwdsl.RulebookError, match="no action is legal|divides by zero"):
            game.do(action)
        assert "idle" not in game.actions
    elif kind == "leak":
        with pytest.raises(kwdsl.RulebookError, match="Rule 2 shapes .* rule 1 hides"):
            check_leaks(game.do(action).state)
    elif kind == "invariant":
        assert [rule.number for rule in broken_invariants(game.do(action).state)] == ["2"]
    else:
        assert list(map(str, game.do(action).state.actions())) == ["idle"]


def test_a_game_that_can_circle_but_also_end_has_no_fault(planted, run, tmp_path):
    report = run("soak", planted("action spare", "forbid add when total is 7 and n is 1"), "--games", 40, "--json")
    assert (report["games"], report["findings"], report["endings"]) == (40, [], {"draw by rule 1": 40})
    assert report["actions"]["spare"] == 0 and report["actions"]["add"] >= 40 * 12 / 3
    assert not (tmp_path / "soak").exists()


def test_a_pattern_for_other_actions_is_not_listed_as_never_taken(planted, run):
    game = planted(
        "action rest",
        "action nap like rest",
        "action dawdle like idle",
        "after add: red may nap or dawdle",
        "forbid idle when total is at least 0",
    )
    assert "Actions never taken: idle, dawdle." in run("soak", game, "--games", 10)


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("after add: set total to total - 4", "no end after 300 actions"),
        ("after add\n        repeat until total is 0: set plan to 1", "loop for ever"),
    ],
)
def test_a_game_that_never_repeats_or_never_asks_is_endless_too(clause, message, planted, tmp_path, monkeypatch):
    monkeypatch.setattr(shrink, "EFFORT", 0)
    monkeypatch.setattr("kwdsl_interpreter.machine.run.STEP_LIMIT", 2000)
    path = planted(clause)
    (found,) = soak(path, folder=tmp_path, games=1, limit=300).findings
    assert (found.kind, message in found.message) == ("endless", True)
    assert len(kwdsl.Game.open(found.record).actions) < 20


def test_a_fault_of_drawing_is_saved_where_the_game_can_still_be_shown(write, run):
    rules = 'rule H1 "x"\n    show unit as "Odd" with fill "#ff0000" when 1 / (turn - 2) is 1\n'
    path = write("v.kw", f'variant "V" of "{SKIRMISH}"\n{rules}')
    (found,) = run("soak", path, "--games", 30, "--jobs", 1, "--json", status=1)["findings"]
    assert (found["kind"], "divides by zero" in found["message"]) == ("error", True)
    run("show", found["record"])
    game = kwdsl.Game.open(found["record"])
    assert [game.state.ask("turn").value, game.do(found["then"][0]).state.ask("turn").value] == [1, 2]


def test_a_game_that_cannot_start_or_be_saved_is_still_reported(planted, run, write):
    output = run("soak", planted("forbid add or idle"), "--games", 2, status=1)
    assert "DEAD END in 2 games" in output and "There is no record." in output
    output = run("soak", planted("always total is 0"), "--games", 1, "--save", write("file", ""), status=1)
    assert "BROKEN INVARIANT" in output and "This folder cannot be made" in output


def test_the_reports_commands_show_the_fault_and_no_record_is_overwritten(planted, run, tmp_path):
    for _ in range(2):
        output = run("soak", planted(PLANTED["error"][0]), "--games", 20, "--save", "my faults", status=1)
    show, do = (shlex.split(line)[1:] for line in output.splitlines() if line.startswith("    kwdsl "))
    run(*show)
    assert "divides by zero" in run(*do, status=2)
    assert len(list((tmp_path / "my faults").glob("*.json"))) == 2


def test_the_report_is_the_same_on_any_number_of_cores(tmp_path):
    one, three = (soak(SKIRMISH, folder=tmp_path, decisions=101, seed=5, jobs=jobs) for jobs in (1, 3))
    assert one == three
    assert one.decisions == 101 and one.games > 3


def test_what_was_found_is_kept_when_a_worker_is_killed(planted, tmp_path):
    def kill(what, done, total):
        if (what, done) == ("games", 20):
            multiprocessing.active_children()[0].kill()

    report = soak(planted(PLANTED["invariant"][0]), folder=tmp_path, games=100_000, jobs=2, progress=kill)
    assert "A worker process was killed" in report.stopped
    assert report.games >= 20 and [found.kind for found in report.findings] == ["invariant"]


def test_workers_that_cannot_be_started_are_reported(run, monkeypatch):
    def refused(process):
        raise OSError("Too many open files")

    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", refused)
    assert "could not be started: Too many open files" in run("soak", SKIRMISH, "--jobs", 2, status=1)


def test_scenarios_options_bots_and_shipped_variants_all_get_their_turn(planted, tmp_path, monkeypatch):
    heading = 'scenario a by default "A"\nscenario b "B"\noption odd "Odd"\n'
    path = planted("always not (scenario is b and odd)")
    path.write_text(path.read_text() + heading)
    (found,) = soak(path, folder=tmp_path, games=20).findings
    assert (found.scenario, found.options, found.then) == ("b", {"odd": True}, ())
    assert soak(path, folder=tmp_path, games=20, scenario="a").findings == ()
    bots = {**TRIAL_BOTS, "cheat": lambda state, random: kwdsl.Action("add 4", "add")}
    for module in ("playout", "shrink", "soak"):
        monkeypatch.setattr(f"kwdsl.trials.{module}.TRIAL_BOTS", bots)
    (found,) = soak(path, folder=tmp_path, games=20, scenario="a").findings
    assert "cheat" in found.players.values() and "offered is refused" in found.message
    (variant := tmp_path / "steps" / "bad.kw").parent.mkdir()
    variant.write_text(f'variant "Bad" of "{path}"\nrule H1 "x"\n    always total is 0\n')
    monkeypatch.setattr("kwdsl.trials.soak.bundled_variants", lambda: {"bad": variant})
    (found,) = soak(path, folder=tmp_path, games=2, scenario="a", bots=["random"], shipped=True).findings
    assert (found.variant, found.file) == ("bad", str(variant))


@pytest.mark.parametrize("option", [("--bot", "clever"), ("--scenario", "none"), ("--games", "0"), ("--jobs", "0")])
def test_bad_usage_names_the_option(option, run):
    assert option[0].lstrip("-") in run("soak", SKIRMISH, *option, status=2).splitlines()[-1]


@pytest.mark.parametrize("game", GAMES)
def test_a_slice_of_each_game_finds_nothing(game, tmp_path):
    games = len(kwdsl.load(game).scenarios)
    report = soak(game, folder=tmp_path, games=games, decisions=60)
    assert ([finding.message for finding in report.findings], report.games) == ([], games)
