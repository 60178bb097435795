"""A client whose types are generated from the served OpenAPI document, with no flags, plays and animates a turn."""

import json
import os
import re
import shutil
import subprocess

import pytest
from support import ROOT, SKIRMISH, program

import kwdsl

EXAMPLE, TOOLS = ROOT / "examples" / "embedding" / "typescript", ROOT / "tests" / "web"


def tools_of(folder):
    return json.loads((folder / "package.json").read_text(encoding="utf-8"))["devDependencies"]


def test_the_example_asks_for_the_tools_that_it_is_tested_with():
    assert tools_of(EXAMPLE).items() <= tools_of(TOOLS).items()


def test_the_generated_client_compiles_and_animates_a_turn(installed, tmp_path):
    node, modules = program("node"), TOOLS / "node_modules"
    if not all((modules / name).is_dir() for name in tools_of(EXAMPLE)):
        (pytest.fail if os.environ.get("KWDSL_NO_SKIPS") else pytest.skip)("Run `npm ci` in tests/web.")
    folder = shutil.copytree(EXAMPLE, tmp_path / "client", ignore=shutil.ignore_patterns("node_modules", "build"))
    (folder / "node_modules").symlink_to(modules.resolve())

    def run(*args):
        done = subprocess.run([node, *args], cwd=folder, capture_output=True, encoding="utf-8", timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    serve = ("serve", "games", "--rules", SKIRMISH, "--port", 0, "--no-browser")
    with installed.running(*installed.KWDSL, *serve, cwd=tmp_path) as server:
        address = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
        run("node_modules/openapi-typescript/bin/cli.js", f"{address}/openapi.json", "--output", "schema.ts")
        run("node_modules/typescript/bin/tsc")
        *lines, last = run("build/client.js", address, "skirmish").splitlines()

    types = re.sub(r'/\*.*?\*/|"unknown"', "", (folder / "schema.ts").read_text(encoding="utf-8"), flags=re.DOTALL)
    assert "unknown" not in types.partition("export interface components")[2].partition("export type $defs")[0]
    name, count = re.fullmatch(r"The game is saved as (.*), after (\d+) actions\.", last).groups()
    game = kwdsl.Game.open(tmp_path / "games" / name)
    log, view = game.log("red"), game.state.view("red")
    assert len(game.actions) == int(count) and (view.tracks["turn"] == 2 or view.outcome)
    assert {entry.actor for entry in log if entry.action.startswith("move")} == {"red", "blue"}
    moves = [event for entry in log for event in entry.events if event.kind == "moved"]
    steps = [f"{', '.join(move.pieces)} -> {place}" for move in moves for place in move.path[1:]]
    assert [line for line in lines if " -> " in line] == steps

    # The last frame was made from the events, and must show each piece where the record has it.
    xs, ys = (sorted({getattr(one, axis) for one in view.hexes}) for axis in "xy")
    rows = lines[-len(ys) :]
    for one in view.hexes:
        here = [piece.name[:3] for piece in view.pieces if piece.place == one.name]
        assert rows[ys.index(one.y)][4 * xs.index(one.x) :][:3].strip() in (here or ["."])
