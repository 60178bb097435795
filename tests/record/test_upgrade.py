import shutil
from pathlib import Path

import pytest
from support import SKIRMISH, play

import kwdsl


def total(path="a.json"):
    return kwdsl.Game.open(path).state.ask("total", "referee").value


@pytest.fixture
def installed(tally, write, tmp_path, monkeypatch):
    """An installation whose one game is `sums`, with a variant. Gives a way to release other rules."""
    tally()
    text = (tmp_path / "tally.kw").read_text()
    for module in ("storage.paths", "compiler.load.files", "record.rules"):
        monkeypatch.setattr(f"kwdsl.{module}.bundled_root", lambda: tmp_path / "site/rulebooks")

    def release(more="", bonus=10):
        write("site/rulebooks/sums/game.kw", text + more)
        write("site/examples/variants/sums/extra.kw", variant("Extra", bonus))

    release()
    return release


def variant(title, bonus):
    return f'variant "{title}" of sums\nrule {title[0]}1 "More."\n    add {bonus} to bonus\n'


def start(run, *options):
    run("new", "sums", "a.json", *options)
    run("do", "a.json", "count 1")
    run("do", "a.json", "count 50")
    return Path("a.json").read_bytes()


def test_an_upgrade_that_changes_nothing_goes_through_and_keeps_a_copy(installed, run):
    before = start(run, "--variant", "extra")
    assert "nothing to upgrade" in run("upgrade", "a.json")
    installed('rule 2 "Not 99."\n    forbid count when amount is 99\n')
    assert "`kwdsl upgrade`" in run("why", "a.json", "count 99")
    assert "sums/game.kw" in run("upgrade", "a.json")
    assert "Note" not in run("why", "a.json", "count 99", status=1)
    assert (total(), Path("a.json.1.bak").read_bytes()) == (71, before)
    installed()
    assert run("upgrade", "a.json", "--json")["backup"] == "a.json.2.bak"


def test_rules_that_refuse_an_action_name_it_and_leave_the_record(installed, run):
    before = start(run)
    installed('rule 2 "Small numbers only."\n    forbid count when amount is more than 9\n')
    said = run("upgrade", "a.json", "--force", status=1)
    assert "Action 2 cannot be replayed" in said and "Small numbers only" in said
    assert (Path("a.json").read_bytes(), list(Path().glob("*.bak"))) == (before, [])


def test_a_legal_upgrade_that_changes_the_game_needs_force(installed, run):
    before = start(run, "--variant", "extra")
    installed(bonus=20)
    assert "differs from the installed extra" in kwdsl.Game.open("a.json").notice
    assert run("upgrade", "a.json", "--json", status=1)["differences"] == [
        "Action 1, `count 1`, led to total: 0 → 11. It would lead to total: 0 → 21.",
        "total is 71, and would be 91.",
    ]
    assert Path("a.json").read_bytes() == before
    run("upgrade", "a.json", "--force")
    assert (total(), total("a.json.1.bak")) == (91, 71)


def test_a_new_title_is_no_change_to_the_game(installed, run):
    mood = 'rule 2 "Moods."\n    kind mood: calm, {}, sad\n    state feeling: mood = calm\n'
    mood += "    after count: set feeling to {}\n"
    installed(mood.format('on_edge "tense"', "on_edge"))
    start(run)
    installed(mood.format('on_edge "Tense (or worse)"', "on_edge"))
    assert "nothing in the game changed" in run("upgrade", "a.json")
    installed(mood.format("on_edge", "sad"))
    assert run("upgrade", "a.json", "--json", status=1)["differences"] == [
        "Action 1, `count 1`, led to feeling: calm → Tense (or worse). It would lead to feeling: calm → sad.",
        "feeling is on_edge, and would be sad.",
    ]


def test_an_upgrade_tells_no_secret(installed, run):
    secret = 'rule 2 "Secret."\n    hide total from everyone\n'
    installed(secret)
    start(run, "--variant", "extra")
    installed(secret, bonus=20)
    found = run("upgrade", "a.json", "--json", status=1)
    assert found["differences"] == ["Something that is hidden from one comes out differently."]


def test_your_own_variant_stays_until_named_even_if_it_has_a_bundled_name(installed, run, write):
    start(run, "--variant", write("extra.kw", variant("Mine", 100)))
    Path("extra.kw").unlink()
    installed('rule 2 "Nothing new."\n    value unused = 0\n')
    assert "extra stays as the record holds it" in run("upgrade", "a.json")
    assert (total(), kwdsl.Game.open("a.json").notice) == (251, None)
    mine, more = write("extra.kw", variant("Mine", 200)), write("more.kw", variant("Added", 1000))
    run("upgrade", "a.json", "--variant", mine, "--variant", more, "--force")
    assert (total(), kwdsl.Game.open("a.json").book.variants) == (2451, ("Mine", "Added"))


def test_a_record_outlives_its_bundled_game(installed, run):
    start(run, "--variant", "extra")
    shutil.rmtree("site")
    run("do", "a.json", "count 9")
    assert "nothing to upgrade" in run("upgrade", "a.json")
    assert total() == 90


def test_another_games_variant_is_refused(tally, run, write):
    kwdsl.Game.new(tally()).save("a.json")
    other = write("v.kw", f'variant "V" of "{SKIRMISH}"\n')
    assert "variant of skirmish" in run("upgrade", "a.json", "--variant", other, status=2)


def test_dice_stand_when_new_rules_would_have_rolled_others(tally, run):
    game = play(kwdsl.Game.new(tally(), seed=1), "throw", "count 1")
    game.save("a.json")
    tally("d6", "d100")
    run("upgrade", "a.json", "--game", "tally.kw")
    assert kwdsl.Game.open("a.json").actions == game.actions
    assert "The dice after action 2 are the seed's" in run("verify", "a.json")
    kwdsl.Game.open("a.json").undo().undo(force=True).do("throw").save("a.json")
    assert "The dice are the seed's" in run("verify", "a.json")


def test_what_was_taken_back_does_not_stand_in_the_way(tally, tmp_path):
    game = play(kwdsl.Game.new(tally(), dice="manual"), "throw", "roll 6").undo(force=True).do("roll 2")
    game.under(tally("d6", "d4")).save(tmp_path / "a.json")
    opened = kwdsl.Game.open(tmp_path / "a.json")
    assert [(e.action, e.undone) for e in opened.log("referee")] == [("throw", 0), ("roll 6", 1), ("roll 2", 0)]
    assert opened.log("two")[1].action == "an action under earlier rules"
