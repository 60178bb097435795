"""Atomic writes and locks. tests/record/test_saving.py tries them with real kills and several processes."""

import errno
import os
import stat

import pytest

from kwdsl import UsageError
from kwdsl.authoring.files import write_all
from kwdsl.storage import atomic
from kwdsl.storage.locks import locked


def failing(number):
    def fail(*args, **named):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_a_taken_name_is_not_overwritten_unless_asked(tmp_path, monkeypatch, has_hard_links):
    if not has_hard_links:
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    atomic.write(tmp_path / "a", b"first", overwrite=False)
    with pytest.raises(FileExistsError):
        atomic.write(tmp_path / "a", b"second", overwrite=False)
    assert ((tmp_path / "a").read_bytes(), os.listdir(tmp_path)) == (b"first", ["a"])


def test_a_designers_files_are_written_all_or_none(tmp_path):
    write_all({tmp_path / "a": b"old"})
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == 0o644
    with pytest.raises(UsageError, match="a.b cannot be written"):
        write_all({tmp_path / "a": b"new", tmp_path / "a/b": b"new"}, force=True)
    assert ((tmp_path / "a").read_bytes(), os.listdir(tmp_path)) == (b"old", ["a"])


def test_a_lock_creates_no_folder(tmp_path):
    with pytest.raises(FileNotFoundError), locked(tmp_path / "misspelt/lock", 0):
        pass
    assert os.listdir(tmp_path) == []


def test_a_file_system_without_locks_can_still_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr("fcntl.flock", failing(errno.ENOLCK))
    with locked(tmp_path / "lock", 0):
        atomic.write(tmp_path / "a", b"")
    assert os.listdir(tmp_path) == ["a"]
