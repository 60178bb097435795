"""Real processes, real kills and real failing writes."""

import itertools
import json
import os
import resource
import signal
import stat
import sys

import pytest
from support import play

import kwdsl
from kwdsl.cli.app import app
from kwdsl.cli.play import PromptGame
from kwdsl.record import disk
from kwdsl.service import Service
from kwdsl.service.messages import Refusal
from kwdsl.storage import atomic, locks

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture
def path(tally, tmp_path):
    (tmp_path / "games").mkdir()
    kwdsl.Game.new(tally()).do("count 1").save(tmp_path / "games/a.json")
    return tmp_path / "games/a.json"


def started(work):
    if pid := os.fork():
        return pid
    status = 99
    try:
        work()
        status = 0
    except SystemExit as leaving:
        status = leaving.code or 0
    finally:
        os._exit(status)


def status_of(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def together(*jobs):
    """Their exit statuses. None starts until all can."""
    gate, opener = os.pipe()
    pids = [started(lambda job=job: (os.close(opener), os.read(gate, 1), job())) for job in jobs]
    os.close(opener)
    os.close(gate)
    return [status_of(pid) for pid in pids]


def command(*words):
    return lambda: app(list(map(str, words)))


def actions(path):
    return kwdsl.Game.open(path).actions


@pytest.mark.parametrize("is_new", [False, True])
def test_a_kill_at_any_line_of_a_save_leaves_a_whole_record_and_the_next_save_tidies(path, is_new):
    old, seen = kwdsl.Game.open(path), set()

    def dying(lines):
        def trace(frame, event, _):
            if frame.f_code.co_filename not in (disk.__file__, atomic.__file__, locks.__file__):
                return None
            if next(lines, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace

        new = old.do("count 2")
        sys.settrace(trace)
        new.save(path, over=False if is_new else old)

    for moment in itertools.count():
        path.unlink() if is_new else None
        status = status_of(started(lambda moment=moment: dying(iter(range(moment)))))
        seen.add((status, actions(path) if path.exists() else None))
        old.save(path)
        assert os.listdir(path.parent) == ["a.json"]
        if status != -signal.SIGKILL:
            break
    both = ("count 1", "count 2")
    assert seen == {(-signal.SIGKILL, None if is_new else ("count 1",)), (-signal.SIGKILL, both), (0, both)}


@pytest.mark.parametrize("room", [0, 500])
def test_a_write_that_runs_out_of_room_changes_nothing(path, room):
    before = path.read_bytes()

    def cramped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        game = kwdsl.Game.open(path)
        with pytest.raises(kwdsl.RecordError, match="a.json: This cannot be saved: File too large"):
            game.do("count 2").save(path)
        with pytest.raises(kwdsl.RecordError):
            game.save(path.with_name("b.json"), over=False)
        table = PromptGame(path, [], None)
        with pytest.raises(kwdsl.RecordError):
            table.act("count 2")
        assert table.game.actions == ("count 1",)

    assert status_of(started(cramped)) == 0
    assert (path.read_bytes(), os.listdir(path.parent)) == (before, ["a.json"])


def test_the_file_reaches_the_disk_before_it_is_renamed_and_the_folder_after(path, monkeypatch):
    game, synced = kwdsl.Game.open(path).do("count 2"), []
    monkeypatch.setattr("os.fsync", lambda fd: synced.append((stat.S_ISDIR(os.fstat(fd).st_mode), len(actions(path)))))
    game.save(path)
    assert synced == [(False, 1), (True, 2)]


def test_commands_at_once_all_count(path):
    texts = [f"count {number}" for number in range(2, 10)]
    assert together(*(command("do", path, text) for text in texts)) == [0] * 8
    assert sorted(actions(path)) == ["count 1", *texts]
    assert os.listdir(path.parent) == ["a.json"]


def test_the_lock_admits_one_at_a_time(tmp_path):
    (total := tmp_path / "total").write_text("0")

    def adding():
        for _ in range(50):
            with disk.locked(total):
                total.write_text(str(int(total.read_text()) + 1))

    assert (together(*[adding] * 4), total.read_text()) == ([0] * 4, "200")


def test_a_holder_that_hangs_is_named_and_not_waited_for_without_end(path, monkeypatch):
    monkeypatch.setattr(disk, "LOCK_WAIT", 0.02)
    with disk.locked(path), pytest.raises(kwdsl.RecordError, match="Another program is saving it"):
        kwdsl.Game.open(path).save(path)


def test_of_several_new_games_under_one_name_just_one_is_started(path, tmp_path):
    fresh = path.with_name("b.json")
    statuses = together(*(command("new", tmp_path / "tally.kw", fresh, "--seed", seed) for seed in range(6)))
    assert (sorted(statuses), kwdsl.Game.open(fresh).seed) == ([0] + [2] * 5, statuses.index(0))


def overtaken(monkeypatch, path, text):
    """Another program acts just after the next `do` has been worked out."""
    other, do = kwdsl.Game.open(path).do(text), kwdsl.Game.do

    def late(game, action, **more):
        monkeypatch.setattr(kwdsl.Game, "do", do)
        other.save(path)
        return do(game, action, **more)

    monkeypatch.setattr(kwdsl.Game, "do", late)


def test_a_command_that_is_overtaken_does_not_act_for_the_other_side(path, run, monkeypatch):
    overtaken(monkeypatch, path, "done")
    assert "nothing was done" in run("do", path, "done", status=2)
    assert actions(path) == ("count 1", "done")


def test_the_prompt_takes_up_another_programs_move(path, run, monkeypatch):
    overtaken(monkeypatch, path, "count 2")
    assert "nothing was done" in run("play", path, typed="count 3\ncount 4\n")
    assert actions(path) == ("count 1", "count 2", "count 4")
    table = PromptGame(path, [], None)
    run("do", path, "count 5")
    assert (table.catch_up(), table.catch_up(), table.game.actions[-1]) == (True, False, "count 5")


def test_the_server_takes_up_another_programs_move(path, monkeypatch):
    service = Service(path.parent, trust="all")
    seat = service.call("catalogue", {}).saved[0].referee

    def act(text):
        revision = service.call("status", {"seat": seat}).revision
        service.call("act", {"seat": seat, "revision": revision, "action": text})

    overtaken(monkeypatch, path, "count 2")
    with pytest.raises(Refusal) as refused:
        act("count 3")
    act("count 4")
    assert (refused.value.failure.error, actions(path)) == ("stale", ("count 1", "count 2", "count 4"))


def test_saving_over_a_game_goes_by_its_content_and_keeps_links_and_modes(path):
    old, link = kwdsl.Game.open(path), path.with_name("link.json")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True), encoding="utf-16")
    path.chmod(0o640)
    link.symlink_to(path)
    play(old, "count 2").save(link, over=old)
    assert (actions(path), link.is_symlink(), stat.S_IMODE(path.stat().st_mode)) == (
        ("count 1", "count 2"),
        True,
        0o640,
    )
    with pytest.raises(kwdsl.RecordError, match="Something else has changed"):
        play(old, "count 3").save(path, over=old)
    old.save(path.with_name("𝔤" * 62), over=False)
