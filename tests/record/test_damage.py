import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from support import play

import kwdsl
from kwdsl.record.entries import Played, Undone
from kwdsl.record.format import dumped, parsed, rules_check

MOVES = ("count 1", "count 2", "throw", "roll 3", "count 4")


@pytest.fixture
def path(tally, tmp_path):
    play(kwdsl.Game.new(tally(), dice="manual"), *MOVES).save(tmp_path / "a.json")
    return tmp_path / "a.json"


def forge(path, entries=None, text=("", ""), **head):
    """An edit by someone who makes the checksums fit."""
    record = parsed(path.read_bytes(), path)
    files = {name: held.replace(*text) for name, held in record.files.items()}
    head = record.head.model_copy(update={"rules_check": rules_check(files), **head})
    listed = tuple(Played(one) if isinstance(one, str) else Undone(tuple(map(Played, one))) for one in entries or ())
    path.write_bytes(dumped(replace(record, head=head, files=files, entries=listed or record.entries)))


def refusal(path):
    with pytest.raises(kwdsl.RecordError) as caught:
        kwdsl.Game.open(path)
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "cause", "good"),
    [
        ("(?s).*", "", "This file is empty", 0),
        ("(?s).+", "[1]", "This is not a game record", 0),
        ("(?s).+", "[" * 5000, "This is not a (whole )?game record", 0),
        ('"version": 1', '"version": 99, "more": 1', "in format 99. It needs a newer kwdsl", 0),
        ('(?s)"version": 1.*', '"version": 99, "mo', "in format 99", 0),
        ('"version": 1', '"version": true', "damaged at `version`", 0),
        ('"manual"', "3", "damaged at `dice`", 0),
        ('"manual"', '"auto"', "settings have been changed", 0),
        ("roll 3", "roll 6", "Action 4, `roll 6`, does not match its checksum", 3),
        (r'.*"count 2".*\n', "", "Action 2, `throw`, does not match", 1),
        (r'(.*"count 1".*\n)(.*\n)', r"\2\1", "Action 1, `count 2`, does not match", 0),
        (r'(.*"count 2".*\n)', r"\1\1", "Action 3, `count 2`, does not match", 2),
        (r',\n.*"count 4".*', "", "Actions are missing from the end", 4),
        (r"\n \],", ', "count 5"],', "Action 6 is not written as an action with its checksum", 5),
        ('"throw",', '"throw"', r"a.json:\d+:\d+: .* its JSON is broken here", 2),
        ("(?s)roll 3.*", "ro", r"a.json:\d+:\d+: .* it is cut short here", 3),
        ("(?s)roll 3.*", "\0" * 99, "it is cut short here", 3),
        ("bonus = 0", "bonus = 1", "copy of tally/tally.kw has been changed", 5),
        ("tally/tally.kw", "tally/other.kw", "A rule file has been added, removed or replaced", 5),
    ],
    ids=lambda value: str(value)[:30],
)
def test_damage_is_refused_with_its_cause_and_the_last_good_action(path, old, new, cause, good):
    path.write_text(re.sub(old, new, path.read_text(), count=1))
    message = refusal(path)
    assert re.search(cause, message)
    assert re.findall(r"last good action is (\d+), `(.*)`", message) == [(str(good), MOVES[good - 1])] * bool(good)


def test_a_file_cut_anywhere_names_its_last_whole_action(path):
    text = path.read_text().rstrip()
    ends = [found.end() - 1 for found in re.finditer(r'\{"do".*\}', text)]
    for length in range(len(text)):
        with pytest.raises(kwdsl.RecordError) as caught:
            parsed(text[:length].encode(), "a.json")
        good = sum(end <= length for end in ends)
        assert re.findall(r"good action is (\d+)", str(caught.value)) == [str(good)] * bool(good)
        assert length < 2 or "cut short" in str(caught.value)


def test_no_flipped_bit_goes_unnoticed(path):
    raw, random = path.read_bytes(), Random(0)
    for place in range(len(raw)):
        with pytest.raises(kwdsl.RecordError):
            parsed(raw[:place] + bytes([raw[place] ^ 1 << random.randrange(8)]) + raw[place + 1 :], path)


def test_a_record_may_be_laid_out_or_encoded_afresh(path):
    text = json.dumps(json.loads(path.read_text()), indent=4, sort_keys=True, ensure_ascii=False)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert kwdsl.Game.open(path).actions == MOVES


def test_the_checksums_are_as_the_manual_gives_them(path):
    def check(data):
        return hashlib.sha256(json.dumps(data, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]

    data = json.loads(path.read_text())
    head = ("scenario", "options", "dice", "seed", "seeded_from", "rulebook", "rules_check")
    assert data["rules_check"] == check({name: check(file["text"]) for name, file in data["files"].items()})
    assert data["check"] == check({name: data[name] for name in head})
    chain = hashlib.sha256("\n".join((data["check"], *map(json.dumps, MOVES))).encode()).hexdigest()
    assert (data["actions"][-1]["check"], data["end"]) == (chain[:8], check(chain))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"entries": ("count 1", "roll 6")}, "Action 2 cannot be replayed. The last good action is 1, `count 1`."),
        ({"entries": ("throw",), "dice": "auto"}, "A die is missing from the end"),
        ({"scenario": "hysterical"}, "no scenario 'hysterical'"),
        ({"text": ("value bonus", "valeu bonus")}, "tally.kw:7:5"),
        ({"text": ("value bonus", "\x1b[2J")}, "control code"),
    ],
)
def test_fitting_checksums_do_not_make_a_record_legal(path, edit, cause):
    forge(path, **edit)
    assert cause in refusal(path)


def test_a_seeded_games_dice_must_be_the_seeds(tally, path):
    dice = [int(6 * Random(f"5/{number}").random()) + 1 for number in range(20)]
    game = play(kwdsl.Game.new(tally(), seed=5), *["throw"] * 20)
    assert game.actions[1::2] == tuple(f"roll {die}" for die in dice)
    game.save(path)
    forge(path, (*game.actions[:-1], f"roll {7 - dice[-1]}"))
    assert f"Action 40 is `roll {7 - dice[-1]}`, but the game's seed gives `roll {dice[-1]}`" in refusal(path)


def test_verify_says_who_has_acted_since(path, run):
    play(kwdsl.Game.open(path), "done", "throw", "roll 1").undo(force=True).do("roll 6").save("b.json")
    found = run("verify", "b.json", "--extends", path, "--json")
    assert (found["actions"], found["added"], found["forced_undos"]) == (8, {"one": 1, "two": 1, "chance": 1}, 1)
    assert "1 new forced undo" in run("verify", "b.json", "--extends", path)
    assert "wrong way round" in run("verify", path, "--extends", "b.json", status=1)
    assert "cannot be read" in run("verify", "c.json", status=2)
    Path("c.json").write_text(path.read_text().replace("roll 3", "roll 6"))
    assert "does not match" in run("verify", "c.json", status=1)
    assert "does not match" in run("verify", path, "--extends", "c.json", status=2)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"entries": (*MOVES[:3], "roll 6", *MOVES[4:])}, "after action 3: `roll 3` has become `roll 6`"),
        ({"entries": (*MOVES[:4], MOVES[4:])}, "after action 4: `count 4` has become a forced undo"),
        ({"text": ("bonus = 0", "bonus = 1")}, "The rules differ, in tally/tally.kw"),
        ({"dice": "auto"}, "manual has become auto"),
        ({"seed": 3}, "None has become 3"),
        ({"seeded_from": 4}, "need not be the seed's"),
    ],
)
def test_only_your_own_copy_shows_up_a_forgery(path, run, edit, cause):
    Path("mine.json").write_bytes(path.read_bytes())
    forge(path, **edit)
    assert "whole and legal" in run("verify", path)
    assert cause in run("verify", path, "--extends", "mine.json", status=1)


def test_salvage_keeps_the_good_actions_but_none_without_its_die(tally, path, run):
    play(kwdsl.Game.new(tally(), seed=1), "count 1", "count 2", "throw").save(path)
    whole = path.read_text()
    path.write_text(re.sub(r"roll \d", "roll 9", whole))
    assert "kwdsl salvage" in run("show", path, status=2)
    assert "Saved 2 actions" in run("salvage", path, "b.json")
    assert "already exists" in run("salvage", path, "b.json", status=2)

    path.write_text(whole[: whole.index("throw")])
    assert "copy of tally is lost" in run("salvage", path, "c.json", status=2)
    run("salvage", path, "c.json", "--game", "tally.kw")
    assert Path("c.json").read_text() == Path("b.json").read_text()
    tally("bonus = 0", "bonus = 10")
    assert "not the same" in run("salvage", path, "d.json", "--game", "tally.kw")
    assert kwdsl.Game.open("d.json").state.ask("total").value == 23

    path.write_text(whole[:50])
    assert "Nothing can be salvaged" in run("salvage", path, "e.json", status=2)
