"""Saving under a mock of Windows' rules: an open file cannot be replaced, and a read-only one cannot be deleted."""

import errno
import os
import stat

import pytest

import kwdsl
from kwdsl.storage import atomic


@pytest.fixture
def windows(monkeypatch):
    """The number of further tries for which another process has each file open."""
    held, replace, unlink = {}, os.replace, os.unlink

    def check(path):
        if held.get(os.path.basename(path)):
            held[os.path.basename(path)] -= 1
        elif not os.path.exists(path) or os.stat(path).st_mode & stat.S_IWUSR:
            return
        raise PermissionError(errno.EACCES, "Access is denied", path)

    monkeypatch.setattr(os, "replace", lambda source, target: check(target) or replace(source, target))
    monkeypatch.setattr(os, "unlink", lambda path, **more: check(path) or unlink(path, **more))
    monkeypatch.setattr(atomic.time, "sleep", lambda seconds: None)
    return held


@pytest.fixture
def game(skirmish, tmp_path):
    (game := kwdsl.Game.new(skirmish())).save(tmp_path / "a.json")
    return game


def test_a_save_waits_for_a_reader(game, windows, tmp_path):
    windows["a.json"] = 3
    game.do("done").save(tmp_path / "a.json", over=game)
    assert kwdsl.Game.open(tmp_path / "a.json").actions == ("done",)


def test_a_file_that_stays_open_is_named_as_the_cause(game, windows, tmp_path):
    windows["a.json"] = 1000
    with pytest.raises(kwdsl.RecordError, match="another program has it open"):
        game.do("done").save(tmp_path / "a.json")
    assert kwdsl.Game.open(tmp_path / "a.json").actions == ()


def test_a_read_only_record_leaves_no_draft_in_the_way(game, windows, tmp_path):
    (path := tmp_path / "a.json").chmod(0o400)
    with pytest.raises(kwdsl.RecordError, match="read-only"):
        game.do("done").save(path)
    assert list(tmp_path.glob(".a.json*")) == []
    path.chmod(0o600)
    (tmp_path / ".a.json.saving").touch(0o400)
    game.do("done").save(path)
    assert kwdsl.Game.open(path).actions == ("done",)
