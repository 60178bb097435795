import json
import os
import subprocess

import pytest
from support import ROOT, SKIRMISH, flat

import kwdsl
from kwdsl.cli.play import PromptGame


@pytest.fixture
def run(run):
    run("new", "ebb-and-flow", "a.json", "--dice", "manual")
    return run


def test_a_battle_from_the_shell(run):
    assert "2115(" in run("moves", "a.json", "move", "C-189")
    assert "C-189 moves from 2014 to 2115." in run("do", "a.json", "move", "c-189", "to", "2115")
    run("do", "a.json", "done")
    assert "attack 2116 with C-189" in run("moves", "a.json", "--json")["actions"]
    # 6 against 6 is the lowest column; rough takes back what the overcast gives.
    odds = run("odds", "a.json", "attack 2116 with C-189", "--json")
    assert {o["value"]: o["chance"] for o in odds["outcomes"]} == {
        "1/1": "1/6",
        "1/0": "1/6",
        "2/0": "1/6",
        "3/0": "1/2",
    }
    run("do", "a.json", "attack 2116 with C-189")
    assert "still costs you 2 steps, Communist player" in run("do", "a.json", "roll 1")
    assert "the Combat Results Table gives 1/1 at row 1, column ≤0" in run("why", "a.json", "result")
    assert "only by force" in run("undo", "a.json", status=1)
    assert "Took back: roll 1" in run("undo", "a.json", "--force")
    assert "undone  chance: roll 1" in run("log", "a.json", "--full")
    assert run("why", "a.json", "move C-189 to 2115", "--at", 0, "--json")["legal"] is True


def test_an_illegal_action_is_explained_and_changes_nothing(run, tmp_path):
    before = (tmp_path / "a.json").read_bytes()
    assert "3.4 frozen" in run("do", "a.json", "move C-115 to 3212", status=1)
    assert run("do", "a.json", "move C-115 to 3212", "--json", status=1)["rules"][0]["number"] == "3.4"
    assert "Did you mean move?" in run("why", "a.json", "mvoe C-115 to 3212", status=1)
    assert "already exists" in run("new", "ebb-and-flow", "a.json", status=2)
    assert (tmp_path / "a.json").read_bytes() == before


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["show", "missing.json"], "missing.json: This cannot be read"),
        (["show", "."], "not an ordinary file"),
        (["show", "a.json", "--side", "nu"], "There is no side 'nu'"),
        (["why", "a.json", "turn", "--at", "9"], "There is no position 9"),
        (["why", "a.json", "movement_facter(C-187)"], "Did you mean movement_factor"),
        (["new", "eb-and-flow", "b.json"], "Did you mean ebb-and-flow"),
        (["new", "ebb-and-flow", "b.json", "--option", "open_stack"], "Did you mean open_stacks"),
        (["new", "ebb-and-flow", "no/such/b.json"], "cannot be saved"),
        (["check", "nothing.kw"], "no such game, folder or file"),
        (["show", "\x1b[2J"], "\\u001b[2J"),
    ],
)
def test_bad_usage_exits_with_2_and_names_the_cause(run, args, message):
    assert message in run(*args, status=2)


def test_show_draws_only_what_the_side_may_see(run):
    assert "2220 US-1Cv(16) ? ?" in run("show", "a.json")
    assert "G-Bn" in run("show", "a.json", "--side", "un", "--no-map")
    assert "G-Bn" not in json.dumps(run("show", "a.json", "--json"))


def test_list_and_rules(run):
    assert list(run("list", "ebb-and-flow", "--json")[0]["scenarios"]) == ["historical", "free-setup"]
    assert "free_passage" in run("list")
    found = run("rules", "ebb-and-flow", "5.8", "sectors")
    assert "Exception: rule 5.8 attached" in found
    assert "Example: The marker's own column" in found
    assert [entry["rule"]["number"] for entry in run("rules", "ebb-and-flow", "golden", "--json")] == ["10.11"]
    assert "2.11" in [entry["rule"]["number"] for entry in run("rules", "ebb-and-flow", "2.12", "--json")]
    assert "No rule matches" in run("rules", "ebb-and-flow", "zeppelin", status=1)


def test_check_and_test(run, write):
    assert "has no errors" in run("check", SKIRMISH)
    found = run("test", SKIRMISH, "--json")
    assert (found["passed"], found["failed"], found["unexercised"]) == (4, 0, [])
    write("v.kw", f'variant "V" of "{SKIRMISH}"\nrepeal 7')
    assert "3 passed, 0 failed, 1 changed by the variant" in run("test", "v.kw")
    write("v.kw", f'variant "V" of "{SKIRMISH}"\nexample "Wrong"\n    expect turn is 2')
    assert "4 passed, 1 failed" in run("test", "v.kw", status=1)
    write("v.kw", f'variant "V" of "{SKIRMISH}"\nrepeal 77')
    assert run("check", "v.kw", status=1).startswith("v.kw:2:8: error: ")
    assert run("check", "v.kw", "--json", status=1)["diagnostics"][0]["line"] == 2


def test_play_against_a_bot(run):
    run("new", SKIRMISH, "s.json", "--seed", 1)
    typed = "help\nmoves\nwhy move Able to 0502\nmvoe\nmove Able to 0101\nundo\nmap\nshow\ndone\nlog\nquit\n"
    output = flat(run("play", "s.json", "--bot", "blue", "--seed", 1, typed=typed))
    assert "`move Able to 0502` is illegal" in output
    assert "Did you mean move?" in output
    game = kwdsl.Game.open("s.json")
    assert (game.actions[0], game.state.ask("turn").value) == ("done", 2)
    assert "The game is over" in run("play", "s.json", "--bot", "red", "--bot", "blue")


def test_completion_follows_what_is_typed(run, tmp_path):
    table = PromptGame(tmp_path / "a.json", [], None)
    assert list(table.completions("mo")) == [("move", "move")]
    assert [word for _, word in table.completions("move c-18")] == ["C-180", "C-181", "C-187", "C-188", "C-189"]
    assert ("why move C-189 to 2115", "2115") in table.completions("why move C-189 to 21")


def test_the_demo_shows_a_refusal_and_a_battle_and_never_overwrites(run, tmp_path):
    (tmp_path / "kwdsl-demo.json").write_text("mine")
    output = run("demo")
    assert all(words in output for words in ("is illegal.", "Odds for", "Table gives", "wins."))
    assert (tmp_path / "kwdsl-demo.json").read_text() == "mine"
    assert kwdsl.Game.open("kwdsl-demo-2.json").state.outcome


def test_rules_lists_names_without_those_of_doctrine(run):
    assert run("rules", SKIRMISH, "--names", "table").strip() == "table results: rows by die [6]"
    terms = {term["form"]: term for term in run("rules", SKIRMISH, "--names", "--json")}
    assert [terms[form]["sort"] for form in ("cost(from, to)", "fielded(side)", "combat")] == [
        "value",
        "define",
        "phase",
    ]
    assert not [term for term in terms.values() if term["rule"].startswith("D")]
    assert "no such name" in run("rules", SKIRMISH, "--names", "zeppelin", status=1)


@pytest.mark.skipif(os.name == "nt", reason="The script needs bash.")
def test_hints_begin_with_the_run_script_if_that_was_used(run, write, tmp_path, monkeypatch):
    script = write("clone/run", (ROOT / "run").read_bytes())
    write("clone/pyproject.toml", ""), write("clone/.venv/base.installed", "")
    write("clone/.venv/bin/kwdsl", '#!/bin/sh\nprintf %s "$_RUN_SCRIPT"').chmod(0o755)
    told = subprocess.run(["bash", script.name, "demo"], cwd=script.parent, capture_output=True, text=True, check=True)
    monkeypatch.setenv("_RUN_SCRIPT", told.stdout)
    assert "Watch it play: ./run demo mine" in run("init", "mine")
    assert "Try `./run log kwdsl-demo.json`, or start your own: ./run new mine" in run("demo", "mine")
