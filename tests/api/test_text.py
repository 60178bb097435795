"""A game as a string."""

import tempfile

import pytest
from support import SKIRMISH, random_game

import kwdsl


@pytest.fixture(scope="module")
def game():
    return random_game(str(SKIRMISH), None, seed=2, limit=20)


def test_the_text_is_the_record_and_needs_no_temporary_file(game, tmp_path, monkeypatch):
    game.save(tmp_path / "game.json")
    monkeypatch.setattr(tempfile, "_get_candidate_names", None)
    text = game.dumps()
    assert text == (tmp_path / "game.json").read_text(encoding="ascii")
    for stored in (text, text.encode(), memoryview(text.encode("utf-16")), "\ufeff" + text.replace("\n", "\r\n")):
        loaded = kwdsl.Game.loads(stored)
        assert (loaded.state, loaded.actions, loaded.seed, loaded.dumps()) == (game.state, game.actions, 2, text)


def test_bad_text_is_refused_with_its_cause(game, tmp_path):
    text = game.dumps()
    for bad, words in (
        ("", "empty"),
        (text[:900], "cut short"),
        (text.replace('"do": "', '"do": "x', 1), "Action 1"),
        ('{"format": "\ud800"}', "not a game record"),
        ("game.json", "Game.open"),
    ):
        with pytest.raises(kwdsl.RecordError, match=f"^The text.*{words}"):
            kwdsl.Game.loads(bad)
    for wrong in (None, tmp_path / "game.json", {"format": "kwdsl-record"}):
        with pytest.raises(kwdsl.UsageError, match="Game.open"):
            kwdsl.Game.loads(wrong)


def test_a_slip_names_the_right_call(game):
    with pytest.raises(kwdsl.RecordError, match=r"^This is the text of a record.*Game\.loads`\.$"):
        kwdsl.Game.open(game.dumps())
    with pytest.raises(kwdsl.UsageError, match=r"Game\.new"):
        kwdsl.Game(game.book)
    with pytest.raises(kwdsl.UsageError, match="side="):
        game.why("Able", "red")
    start = kwdsl.Game.new(game.book, seed=1)
    advice = start.advice(strength="quick")
    with pytest.raises(kwdsl.UsageError, match="`value`"):
        start.do(advice)
    assert start.do(advice.value).actions[0] == advice.value
