"""Rulebooks past each limit. As a script, it tries them under a cap on memory and time, and prints what is said.

Each is a function of nothing that gives the rules under `rule 1`, and perhaps some sheets.
"""

import json
import os
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from textwrap import indent

HEAD = 'game "G"\nlanguage 1\nsides a, b\nrule 1 "R"\n'
PLAY = "action go\n    set n to 0\nstate n: number = 2\nsequence\n{}\n    a must go\n"
BOARD = 'board of squares labelled "xxxyyy" '
PIECES = 'piece unit from "u.csv"\n    side: side\n'


def playing(statements, more=""):
    return more + "\n" + PLAY.format(indent(statements, "    "))


def valued(expression, more=""):
    return playing(f"set n to {expression}", more)


def chain(length, step):
    return "define d0(k: number) = k\n" + "".join(
        f"define d{i + 1}(k: number) = {step(f'd{i}')}\n" for i in range(length)
    )


def units(count):
    return "id,side\n" + "".join(f"u{i},a\n" for i in range(count))


def looped(depth):
    loops = "".join("sum of (" for _ in range(depth))
    return loops + "+".join(f" v{i} " for i in range(depth)) + "".join(f") for v{i} in 1 to 1000" for i in range(depth))


TIME = "still being worked out after"
CASES = {
    "a large file": ("larger than the limit of 8 MB", lambda: "#" * 9_000_000),
    "many rules": ("rule files are larger than 2 MB", lambda: "define x = 1\n" * 200_000),
    "many files": ("more than 1,000 files", lambda: ("", {f"{i}.kw": "" for i in range(1001)})),
    "deep brackets": ("nested more than 100 deep", lambda: valued("(" * 5000 + "1" + " + 1)" * 5000)),
    "a long sum": ("nested more than 100 deep", lambda: valued("1" + " + 1" * 20_000)),
    "deep blocks": (
        "nested more than 100 deep",
        lambda: playing("".join(f"{' ' * i}if yes\n" for i in range(300)) + " " * 300 + "set n to 1"),
    ),
    "a long chain of definitions": ("nested too deeply", lambda: valued("d3000(1)", chain(3000, lambda d: f"{d}(k)"))),
    "definitions that double": (TIME, lambda: valued("d40(n)", chain(40, lambda d: f"{d}(k) + {d}(k + 1)"))),
    "definitions that double, in a ban": (
        TIME,
        lambda: (
            PIECES
            + chain(40, lambda d: f"{d}(k) + {d}(k + 1)")
            + "action go(party: set of unit in units)\n    a wins\nforbid go when d40(count of party) is 0\n"
            + "sequence\n    a must go\n",
            {"u.csv": units(3)},
        ),
    ),
    "loops within loops": (TIME, lambda: valued(looped(5))),
    "large sets in a loop": (TIME, lambda: valued("sum of (count of ((1 to 40000) + (1 to k))) for k in 1 to 60000")),
    "a wide board": ("40,000 hexes", lambda: valued(1, BOARD + "sized 999 by 999")),
    "a wide board in a sheet": (
        "at most 40,000 hexes",
        lambda: (valued(1, BOARD + 'from "h.csv"'), {"h.csv": "hex\n" + "\n".join(map(str, range(100_000, 145_000)))}),
    ),
    "many pieces": ("at most 10,000 pieces", lambda: (valued(1, PIECES), {"u.csv": units(10_001)})),
    "many cells": ("more than 500,000 cells", lambda: (valued(1, PIECES), {"u.csv": ("," * 999 + "\n") * 600})),
    "many columns": ("more than 2,000 columns", lambda: (valued(1, PIECES), {"u.csv": "id," * 100_000})),
    "a long table": (
        "at most 2,000 rows",
        lambda: valued(1, "table t\n    | die | x |\n" + "".join(f"    | {i} | 1 |\n" for i in range(3000))),
    ),
    "many dice": ("1 to 20 dice", lambda: playing("roll r on 999999999999d999999999999")),
    "a long number": ("is not a number", lambda: valued("9" * 5000)),
    "a number that squares": ("more than 60 digits", lambda: playing("for k in 1 to 100: set n to n * n")),
    "a number that doubles": ("more than 60 digits", lambda: playing("for k in 1 to 20000: set n to n + n")),
    "a fraction that grows": ("more than 60 digits", lambda: valued("sum of 1 / k for k in 1 to 100000")),
    "a long range": ("more than 100,000 members", lambda: valued("count of (1 to 999999999999)")),
    "a list that doubles": (
        "more than 100,000 members",
        lambda: playing("set many to 1 to 2\nfor k in 1 to 60: set many to many + many", "state many: list of number"),
    ),
    "an endless loop": ("200,000 steps", lambda: playing("repeat until no: set n to 1")),
    "an event that opens itself": ("200,000 steps", lambda: playing("set n to 3", "after n changes: set n to n + 1")),
    "every subset": (
        TIME,
        lambda: (
            PIECES + "action go(party: set of unit in units)\n    a wins\nprefer go when count of party is 30\n"
            "sequence\n    a must go\n",
            {"u.csv": units(60)},
        ),
    ),
    "a search from every hex": (
        TIME,
        lambda: valued(
            "sum of (count of reach of r(hex)) for hex in hexes",
            BOARD + "sized 150 by 150\nroute r(start: hex) from start",
        ),
    ),
}


def said(build):
    """What `kwdsl new` prints, and its exit status."""
    from kwdsl.cli.app import app

    built = build()
    rules, files = built if isinstance(built, tuple) else (built, {})
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(output := StringIO()), redirect_stderr(output):
        for name, text in {"game.kw": HEAD + indent(rules, "    "), **files}.items():
            Path(folder, name).write_text(text)
        status = app(["new", folder, f"{folder}/game.json"], standalone_mode=False)
    return status, output.getvalue()


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (200, 200))
    import kwdsl.cli.app  # noqa: F401
    from kwdsl.compiler.syntax.lark_tables import parser

    parser()
    for name in sys.argv[1:] or CASES:
        os.environ["KWDSL_PATIENCE"] = "0.5" if CASES[name][0] == TIME else "20"
        print(json.dumps([name, *said(CASES[name][1])]), flush=True)
