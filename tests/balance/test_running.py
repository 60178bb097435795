"""Results are the same however the games are shared out or interrupted."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
from rich.console import Console
from support import ROOT, SKIRMISH, flat
from typer.testing import CliRunner

from kwdsl.balance import cluster, play
from kwdsl.balance.job import plan
from kwdsl.balance.journal import Journal, journal_in
from kwdsl.cli import app as cli
from kwdsl.workers import _Processes

# A test run that was started in the background ignores Ctrl-C, and so would its children.
HEEDING = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
MAIN = ("-c", f"{HEEDING}; import kwdsl.cli; kwdsl.cli.main()", "simulate")
posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals.")


@pytest.fixture
def job(variant):
    return (SKIRMISH, "--against", variant('rule V "Bolder."\n    add 1 to shifts'), "--bot", "blue=random")


def until(condition):
    for _ in range(12_000):
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("It never happened.")


def lines(folder):
    path = Path(folder, "journal.txt")
    return path.read_bytes().split(b"\n")[1:-1] if path.exists() else []


@posix
@pytest.mark.parametrize(("how", "hash_seed"), [("SIGINT", "1"), ("SIGKILL", "2")])
def test_an_interrupted_job_goes_on_to_the_same_bytes(simulate, job, python, outputs, how, hash_seed):
    args = (*MAIN, *job, "--games", 100_000, "--jobs", 2, "--out", "cut")
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    process = python(*args, stderr=subprocess.PIPE, env=environment, start_new_session=True)
    until(lambda: len(lines("cut")) >= 6)
    # A terminal sends Ctrl-C to the workers too.
    (os.killpg if how == "SIGINT" else os.kill)(process.pid, signal.Signals[how])
    said = process.communicate(timeout=120)[1].decode()  # The pipe ends only when every worker has.
    assert "Traceback" not in said
    assert how == "SIGKILL" or (process.returncode, "Run the same command to go on." in said) == (130, True)
    games = max(json.loads(line[9:])["game"] for line in lines("cut")) + 2
    earlier = f"{len(lines('cut'))} of {2 * games} games were played earlier."
    assert earlier in simulate(*job, "--games", games, "--out", "cut")
    simulate(*job, "--games", games, "--out", "whole")
    assert outputs("cut") == outputs("whole")


@pytest.mark.parametrize(
    ("damage", "replayed"),
    [
        (lambda data: data, 0),
        (lambda data: data.replace(b"\n", b"\r\n"), 0),
        (lambda data: data[:-1], 0),
        (lambda data: data[:-20], 1),
        (lambda data: data[:-20] + b"\0" * 99, 1),
        (lambda data: data.replace(b'"actions":', b'"actions":1', 1), 1),
        (lambda data: data[:30], 4),
        (lambda data: b"", 4),
    ],
)
def test_only_what_is_damaged_is_played_again(simulate, job, outputs, monkeypatch, damage, replayed):
    simulate(*job, "--games", 2, "--out", "o")
    whole, asked, real = outputs("o"), [], play.play
    Path("o/journal.txt").write_bytes(damage(whole["journal.txt"]))
    monkeypatch.setattr(play, "play", lambda job, task: asked.append(task) or real(job, task))
    with monkeypatch.context() as patch:  # As if cut short again, with the journal as it was appended to.
        patch.setattr(Journal, "tidy", lambda self: None)
        simulate(*job, "--games", 2, "--out", "o")
    simulate(*job, "--games", 2, "--out", "o")
    assert (outputs("o"), len(asked)) == (whole, replayed)


def test_another_job_is_refused(simulate, job, variant, outputs, monkeypatch):
    def refused(*more):
        return flat(simulate(*job, *more, "--out", "o", status=2))

    simulate(*job, "--games", 1, "--out", "o")
    before = outputs("o")
    assert "differs in its bots and seed" in refused("--seed", 2, "--bot", "red=random")
    assert "differs in its options" in refused("--option", "long_game")
    with monkeypatch.context() as patch:
        patch.setattr("kwdsl.balance.job.code_digest", lambda: "newer")
        assert "differs in its version of kwdsl" in refused()
    variant('rule V "Bolder still."\n    add 2 to shifts')
    assert "differs in its rules" in refused()
    assert outputs("o") == before
    Path("o/journal.txt").write_text("Dear diary")
    assert "not the start of a simulation's journal" in refused()
    assert Path("o/journal.txt").read_text() == "Dear diary"


def test_each_job_has_a_folder_of_its_own(simulate):
    first, more, other = (
        simulate(SKIRMISH, "--games", games, "--seed", seed, "--json")["folder"]
        for games, seed in ((1, 1), (2, 1), (1, 2))
    )
    assert first == more != other and len(lines(first)) == 2


def test_a_folder_in_use_is_refused(simulate):
    with journal_in(Path("o"), plan(str(SKIRMISH), max_actions=50_000)):
        assert "Another simulation is running" in simulate(SKIRMISH, "--out", "o", status=2)


def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(simulate, monkeypatch):
    monkeypatch.setattr("kwdsl.cli.progress.QUIET_SECONDS", 0)
    assert "1 of 2 games.\n2 of 2 games.\n" in simulate(SKIRMISH, "--games", 2)
    monkeypatch.setattr(Console, "is_terminal", True)
    monkeypatch.setenv("TERM", "xterm")
    shown = simulate(SKIRMISH, "--games", 3)
    assert "2/3" in shown and "3/3" in shown and "of 3 games." not in shown


def test_a_game_that_runs_out_of_memory_is_not_kept(simulate, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    simulate(SKIRMISH, "--games", 1, "--out", "o")
    monkeypatch.setattr(play, "doctrine_action", exhausted)
    assert "ran out of memory. 1 of 2 games are kept" in simulate(SKIRMISH, "--games", 2, "--out", "o", status=2)
    assert len(lines("o")) == 1


def test_a_killed_process_stops_the_run(simulate, monkeypatch):
    def start(self, *args):
        started.append(real(self, *args))
        if len(started) == self.capacity():
            multiprocessing.active_children()[0].kill()

    real, started = _Processes.start, []
    monkeypatch.setattr(_Processes, "start", start)
    assert "A worker process was killed" in simulate(SKIRMISH, "--jobs", 2, status=2)


def test_without_dask_the_extra_is_named(simulate, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[dask]"' in simulate(SKIRMISH, "--scheduler", "tcp://127.0.0.1:0", status=2)


@posix
def test_dask_survives_a_worker_and_reports_a_lost_scheduler(simulate, job, python, outputs, tmp_path, monkeypatch):
    from distributed import Client

    def dask(program, *args):
        """In another folder, on loopback only. Dask serves a few HTTP routes even with no dashboard."""
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return python("-m", f"distributed.cli.dask_{program}", *args, *local, cwd=elsewhere, env=environment)

    def submit_and_kill(self, *args, **kwargs):
        """The fifth batch goes to a worker that is frozen, so that it is sure to die with games in hand."""
        if next(batches) != 5:
            return real_submit(self, *args, **kwargs)
        workers[0].send_signal(signal.SIGSTOP)
        future = real_submit(self, *args, workers=[doomed], allow_other_workers=True, **kwargs)
        until(lambda: future.key in client.processing()[doomed])
        workers[0].kill()
        return future

    def add_and_kill(journal, results):
        real_add(journal, results)
        if len(journal.results) >= 4:
            scheduler.kill()
            scheduler.wait()

    real_add, real_submit, batches = Journal.add, Client.submit, count(1)
    job, elsewhere = (*job, "--games", 20), tmp_path / "elsewhere"
    elsewhere.mkdir()
    scheduler, contact = dask("scheduler", "--port", 0, "--scheduler-file", "contact.json"), elsewhere / "contact.json"
    until(lambda: contact.exists() and contact.read_text().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    workers = [dask("worker", address, "--no-nanny", "--nthreads", 2, "--name", name) for name in ("doomed", "other")]
    simulate(*job, "--out", "here")
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        doomed = next(at for at, one in client.scheduler_info()["workers"].items() if one["name"] == "doomed")
        monkeypatch.setattr(Client, "submit", submit_and_kill)
        simulate(*job, "--scheduler", address, "--out", "there")
    assert workers[0].wait(120) == -signal.SIGKILL and outputs("there") == outputs("here")

    # The worker cannot see this folder, and outlives the first version of the bot.
    monkeypatch.setattr(Client, "submit", real_submit)
    for version, choice in enumerate(("seat.sample(random)", "next(seat.actions())")):
        Path("far.py").write_text("from far_helper import choose")
        Path("far_helper.py").write_text(f"def choose(seat, random): return {choice}")
        own = (SKIRMISH, "--games", 2, "--bot", "far:choose", "--max-actions", 500)
        simulate(*own, "--scheduler", address, "--out", f"far-{version}")
        simulate(*own, "--out", f"near-{version}")
        assert outputs(f"far-{version}") == outputs(f"near-{version}")
    assert lines("far-0") != lines("far-1")

    Path("eager.kw").write_text(f'variant "E" of "{SKIRMISH}"\ndoctrine X "x"\n value zeal = 1\n score attack by zeal')
    for folder, *where in ("tuned-there", "--scheduler", address), ("tuned-here", "--jobs", "1"):
        tuning = ["tune", "eager.kw", "--figure=zeal=2..9", "--rounds=1", "--pairs=1", "--check=1", "--out", folder]
        assert CliRunner().invoke(cli.app, [*tuning, *where]).exit_code == 0
    assert outputs("tuned-there") == outputs("tuned-here")

    with monkeypatch.context() as patch:
        patch.setattr("kwdsl.balance.batches.code_digest", lambda: "newer")
        assert "A worker has another version of kwdsl" in simulate(*job, "--scheduler", address, status=2)

    monkeypatch.setattr(Journal, "add", add_and_kill)
    said = simulate(*job, "--scheduler", address, "--out", "cut", status=2)
    assert f"The Dask scheduler at {address} has stopped" in said and "games are kept in cut" in said
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    assert "No Dask scheduler answers" in simulate(*job, "--scheduler", address, "--out", "cut", status=2)
    assert "played earlier" in simulate(*job, "--out", "cut")
    assert outputs("cut") == outputs("here")
