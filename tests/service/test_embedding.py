"""`kwdsl engine`, and the two example front ends."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support import ROOT, SKIRMISH, program
from typer.testing import CliRunner

from kwdsl.cli.app import app

EXAMPLES = ROOT / "examples" / "embedding"


def test_the_engine_answers_every_line_and_outlives_bad_ones(monkeypatch):
    monkeypatch.setattr("kwdsl.service.lines.UPLOAD_LIMIT", 5000)
    lines = [
        b"{",
        b"[]",
        b"\xff",
        b"[" * 4000,
        b"x" * 12_000,
        b'{"id": 6}',
        b'{"call": "nap"}',
        b"",
        b'{"id": 7, "call": "view"}',
    ]
    lines.append(b'{"id": "last", "call": "describe", "game": "skirmish"}')
    result = CliRunner().invoke(app, ["engine", "--rules", str(SKIRMISH)], input=b"\n".join(lines))
    *bad, good = map(json.loads, result.stdout.splitlines())
    assert [reply["error"] for reply in bad] == [*["usage"] * 4, "too_large", *["usage"] * 3]
    assert bad[-3]["id"] == 6
    assert (bad[-1]["id"], bad[-1]["message"]) == (7, "`seat`: Field required.")
    assert (good["id"], good["result"]["sides"]) == ("last", {"red": "Red", "blue": "Blue"})


def test_the_python_example_plays_a_game_to_its_end():
    script = EXAMPLES / "terminal.py"
    done = subprocess.run(
        [sys.executable, script, SKIRMISH, "1"], input="Yoke\nnonsense\n" + "1\n" * 200, capture_output=True, text=True
    )
    assert "is illegal" in done.stdout and "There is no piece 'nonsense'" in done.stdout, done.stderr
    assert " by rule " in done.stdout.splitlines()[-1]
    assert len(script.read_text(encoding="utf-8").splitlines()) < 60


def test_the_node_example_plays_a_game_against_the_bot():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [program("node"), EXAMPLES / "client.mjs", "skirmish", "50", "--rules", SKIRMISH]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True, timeout=300)
    first, *_, last = done.stdout.splitlines() or [done.stderr] * 2
    assert first.startswith("Move any of your companies, Red? `move Able to") and " by rule " in last
