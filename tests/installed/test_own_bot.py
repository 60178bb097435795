"""The example bot, from the folder in which the installed command is run."""

import json
import shutil

from support import ROOT


def test_a_bot_of_ones_own_plays_in_the_workers_and_beats_the_random_one(installed, tmp_path):
    shutil.copy(ROOT / "examples" / "embedding" / "rollouts.py", tmp_path)
    game, bots = (
        ROOT / "examples" / "classics" / "tic-tac-toe.kw",
        ("--bot", "noughts=rollouts:choose", "--bot", "random"),
    )
    summary = json.loads(installed.kwdsl("simulate", game, *bots, "--games", 30, "--jobs", 2, "--json", cwd=tmp_path))
    wins = {one["side"]: one["games"] for one in summary["arms"][0]["wins"]}
    assert summary["bots"] == {"crosses": "random", "noughts": "rollouts:choose"}
    assert wins["noughts"] > wins["crosses"]  # At random, the second player wins half as often as the first.
