"""tests/record/test_checkpoints.py tries damaged entries, the limits and a folder that is open to others."""

import os

from kwdsl.storage.cache import DiskCache


def test_the_least_recently_used_entry_goes_and_other_files_stay(tmp_path):
    cache = DiskCache(tmp_path, ".entry", max_files=2, max_bytes=1000)
    (tmp_path / "notes.txt").write_text("mine")
    for age, name in enumerate("abc"):
        cache.store(name, (name,))
        os.utime(tmp_path / f"{name}.entry", (age, age))
    assert cache.fetch("a") == ("a",)
    cache.prune()
    assert (cache.names(), cache.fetch("b"), (tmp_path / "notes.txt").read_text()) == ({"a", "c"}, None, "mine")


def test_a_private_cache_does_not_follow_a_link(tmp_path):
    (tmp_path / "elsewhere").mkdir(mode=0o700)
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    cache = DiskCache(tmp_path / "link", ".entry", max_files=2, max_bytes=1000, private=True)
    cache.store("a", 1)
    assert (cache.fetch("a"), os.listdir(tmp_path / "elsewhere")) == (None, [])
