"""A script that tries commands on folders that it may not read or write, and prints how each one ends.

Root may do anything, so it first becomes the user `nobody`. It imports everything beforehand, since that user may not
be able to read the installation.
"""

import json
import os
import pkgutil
import shlex
import tempfile
import traceback
from importlib import import_module
from pathlib import Path

NOBODY = 65534

_READING_RULES = ("check {}", "test {}", "rules {}", "fmt {}", "doc {} d.html", "diff {}", "demo {}", "list {}")
_READING_RULES += ("new {} n.json", "variant {} w.kw", "soak {} --jobs 1", "simulate {} --jobs 1 --games 2")
_READING_RULES += ("check game --variant {}", "upgrade g.json --game {}")
_READING_RECORDS = ("show {}", "moves {}", "do {} done", "why {} done", "odds {} done", "log {}", "undo {}", "play {}")
_READING_RECORDS += ("advice {}", "verify {}", "verify g.json --extends {}", "upgrade {}", "salvage {} s.json")
_WRITING = ("new game {}/n.json", "init {}/new", "variant game {}/w.kw", "variant game {}/w --export all")
_WRITING += ("doc game {}/d.html", "salvage g.json {}/s.json", "do {}/g.json done", "undo {}/g.json", "fmt {}/game")
_WRITING += ("diff v.kw --save {}/d.json", "simulate game --jobs 1 --games 2 --out {}/out", "engine {}/games")
_WRITING += ("serve {}/games --port 0 --no-browser",)

REFUSED = [
    *(line.format(path) for line in _READING_RULES for path in ("closed", "closed/game", "closed/v.kw")),
    *(line.format("closed/g.json") for line in _READING_RECORDS),
    *(line.format(folder) for line in _WRITING for folder in ("closed", "kept")),
    "engine closed",
    "engine --rules closed/game",
]
"""`closed` can be neither read nor written, and `kept` only read. `holed` is a game with a closed folder in it."""
UNCACHED = ["new game c.json", "do c.json done", "show c.json", "check game", "log c.json"]


def ending(line):
    from typer.testing import CliRunner

    from kwdsl.cli.app import app

    result = CliRunner().invoke(app, shlex.split(line))
    if isinstance(result.exception, Exception):
        return None, "".join(traceback.format_exception(result.exception)[-3:])
    return result.exit_code, result.output


def furnish(folder):
    for line in (f"init {folder}/game", f"new {folder}/game {folder}/g.json", f"do {folder}/g.json done"):
        assert ending(line)[0] == 0, ending(line)
    Path(folder, "v.kw").write_text('variant "V" of "game"\nrule H1 "x"\n    forbid move\n')
    Path(folder, "game/untidy.kw").write_text("\n\n\n#  A remark.   \n")


def main(home):
    os.chdir(home)
    os.environ["KWDSL_CACHE"] = "cache"
    for folder in (".", "closed", "kept"):
        furnish(folder)
    ending("init holed")
    os.mkdir("holed/more")
    for folder, mode in (("closed", 0), ("kept", 0o500), ("kept/game", 0o500), ("holed/more", 0)):
        os.chmod(folder, mode)
    for line in (*REFUSED, "check holed"):
        print(json.dumps([line, *ending(line)]), flush=True)
    for cache in ("closed", "closed/cache", "kept"):
        os.environ["KWDSL_CACHE"] = cache
        Path("c.json").unlink(missing_ok=True)
        for line in UNCACHED:
            print(json.dumps([f"{line} [{cache}]", *ending(line)]), flush=True)


if __name__ == "__main__":
    import kwdsl

    for module in pkgutil.walk_packages(kwdsl.__path__, "kwdsl."):
        if module.name not in ("kwdsl.pettingzoo", "kwdsl.balance.cluster"):
            import_module(module.name)
    for name in ("encodings.utf_8_sig", "encodings.unicode_escape", "importlib.readers", "rich.progress"):
        import_module(name)
    if os.getuid() == 0:
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
