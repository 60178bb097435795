"""The package works from outside the checkout, and its wheel holds two typed packages."""

import subprocess
import sys
import zipfile

from support import ROOT


def test_the_wheel_runs_the_demo_outside_the_checkout(installed, tmp_path):
    with zipfile.ZipFile(installed.wheel) as archive:
        packages = {name.split("/")[0] for name in archive.namelist() if ".dist-info" not in name}
        assert packages == {"kwdsl", "kwdsl_interpreter"}
        assert {f"{package}/py.typed" for package in packages} <= set(archive.namelist())
    root = installed.python("-c", "import kwdsl.storage.paths as paths; print(paths.bundled_root())", cwd=tmp_path)
    assert root.strip() == str(installed.site / "kwdsl" / "data" / "rulebooks")
    assert "The record is in kwdsl-demo.json" in installed.kwdsl("demo", cwd=tmp_path)
    installed.kwdsl("init", "mine", "--starter", "blocks", cwd=tmp_path)
    installed.kwdsl("check", "mine", cwd=tmp_path)


def test_starting_a_command_does_not_import_the_parser_or_the_server():
    script = (
        "import sys, kwdsl.cli; print(*{'lark', 'fastapi', 'pygls', 'jinja2', 'prompt_toolkit'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split() == []


def test_the_first_screen_of_the_readme_has_a_start_for_windows(run):
    screen = "\n".join((ROOT / "README.md").read_text(encoding="utf-8").splitlines()[:24])
    steps = screen.partition("```bat\n")[2].partition("```")[0].splitlines()
    assert steps[:2] == ["py -m venv .venv", r".venv\Scripts\python -m pip install ."]
    assert [step.split() for step in steps[2:]] == [[r".venv\Scripts\kwdsl", name] for name in ("demo", "serve")]
    assert all(f"{step.split()[1]} [OPTIONS]" in run(step.split()[1], "--help") for step in steps[2:])
