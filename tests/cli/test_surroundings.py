"""The command as a process: Ctrl-C, closed pipes, full disks, narrow encodings, forbidden folders and little memory."""

import json
import os
import re
import signal
import subprocess
import sys
import tomllib

import pytest
from cli import forbidden
from support import ROOT, SKIRMISH

import kwdsl

pytestmark = [
    pytest.mark.xdist_group("surroundings"),
    pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, devices and limits"),
]


def command(*args, before="", env=None, **streams):
    script = f"{before}\nfrom kwdsl.cli import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", script, *map(str, args)], env=os.environ | (env or {}), **streams)


@pytest.fixture
def record(tmp_path):
    kwdsl.Game.new(kwdsl.load(SKIRMISH)).save(tmp_path / "g.json")
    return tmp_path / "g.json"


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("module", ["typing", "typer", "pydantic", "kwdsl.cli.progress", "lark"])
def test_ctrl_c_during_an_import_ends_the_command_in_silence(module):
    hook = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules.pop({module!r}, None)
sys.addaudithook(lambda event, args: event == "import" and args[0] == {module!r} and signal.raise_signal(signal.SIGINT))
"""
    done = command("check", SKIRMISH, before=hook)
    assert (done.stdout, done.stderr) == (b"", b"")
    assert done.returncode in (130, -signal.SIGINT)


def test_a_clean_check_does_without_the_referee():
    barred = "import sys; sys.modules['kwdsl.referee.turn'] = None"
    done = command("check", SKIRMISH, before=barred)
    assert (done.returncode, done.stderr) == (0, b"")


WAYS_TO_PRINT = [("why", "FILE", "done"), ("why", "FILE", "done", "--json"), ("show", "FILE"), ("--help",)]


@pytest.mark.parametrize("args", WAYS_TO_PRINT)
def test_a_closed_pipe_has_its_own_status_and_a_full_disk_its_message(record, closed_pipe, args):
    args = [record if arg == "FILE" else arg for arg in args]
    done = command(*args, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (141, b"")
    with open("/dev/full", "wb") as full:
        done = command(*args, stdout=full)
    assert done.returncode == 2
    assert (
        done.stderr == b"The output cannot be written: No space left on device. Whatever was already saved is kept.\n"
    )


def test_a_message_that_cannot_be_shown_leaves_the_status_alone(closed_pipe):
    assert command("show", "missing.json", stderr=closed_pipe).returncode == 2


def test_a_cp1252_console_is_shown_an_arrow_and_a_korean_name_is_not_lost(write):
    rules = 'rule H1 "P\'yŏngyang ≥ 서, café"\n    extend table results\n        | die | 1:1 |\n        | 5-6 | held |'
    path = write("v.kw", f'variant "V" of "{SKIRMISH}"\n{rules}\n')
    shown = command("diff", path, "--effort", "0", env={"PYTHONIOENCODING": "cp1252"}).stdout.decode("cp1252")
    assert "routed -> held" in shown
    assert "P'yongyang >= \\uc11c, café" in shown


def test_every_sign_in_our_own_text_is_spelt_in_ascii():
    files = [*ROOT.glob("kwdsl/**/*.py"), *ROOT.glob("interpreter/**/*.py"), *ROOT.glob("rulebooks/**/*.kw")]
    signs = {sign for path in files for sign in re.findall(r"[^\x00-\x7f]", path.read_text(encoding="utf-8"))}
    name = "".join(sign for sign in sorted(signs) if not sign.isalpha())
    shown = command("show", name, env={"PYTHONIOENCODING": "ascii"}).stderr.decode("ascii")
    assert "->" in shown
    assert not set(shown) & set("?\\")


@pytest.fixture(scope="module")
def endings():
    done = subprocess.run([sys.executable, forbidden.__file__], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return {line: (status, output) for line, status, output in map(json.loads, done.stdout.splitlines())}


def test_a_forbidden_folder_is_named_with_the_cause(endings):
    said = re.compile(r"(closed|kept|holed).*(Permission denied|is not readable)")
    refusals = {line: endings[line] for line in forbidden.REFUSED}
    assert {line: end for line, end in refusals.items() if end[0] not in (1, 2) or not said.search(end[1])} == {}


def test_check_warns_of_a_forbidden_folder_inside_a_rulebook(endings):
    status, output = endings["check holed"]
    assert (status, output.partition(" are left out")[0]) == (0, "holed/more:1:1: warning: Any rules in this folder")


def test_a_forbidden_cache_is_done_without(endings):
    assert [status for line, (status, _) in endings.items() if "[" in line] == [0] * 3 * len(forbidden.UNCACHED)


HEAD = '{"format": "kwdsl-record", "version": 1, '
MALFORMED = {
    "lists": ("[", "[],", "[]]"),
    "words, cut short": (HEAD + '"actions": ["😀",', '"ab",', '"a'),
    "parts": (HEAD + '"rulebook": [', "0,".ljust(12), "0]}"),
    "brackets": ("", "[", ""),
}


@pytest.mark.parametrize("shape", MALFORMED)
def test_a_large_malformed_record_is_refused_within_a_gigabyte(tmp_path, shape):
    start, item, end = MALFORMED[shape]
    path = tmp_path / "large.json"
    path.write_text(start + item * (60_000_000 // len(item)) + end, encoding="utf-8")
    done = command("show", path, before="import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))")
    path.unlink()
    assert done.returncode == 2
    assert done.stderr.startswith(f"{path}:".encode())
    assert len(done.stderr) < 400


def test_typer_is_new_enough_for_click():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    (floor,) = (one.removeprefix("typer>=") for one in needed if one.startswith("typer"))
    assert tuple(map(int, floor.split("."))) >= (0, 18)
