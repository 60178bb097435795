"""Past each limit the refusal is clear. One process tries them all, under a cap on its memory and time."""

import json
import subprocess
import sys

import pytest
from hostile import oversized
from hostile.oversized import CASES

import kwdsl
from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.referee.rules import CompiledRules

pytestmark = [
    pytest.mark.xdist_group("limits"),
    pytest.mark.skipif(sys.platform != "linux", reason="sets Linux limits"),
]


@pytest.fixture(scope="module")
def said():
    done = subprocess.run([sys.executable, oversized.__file__], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return {name: (status, output) for name, status, output in map(json.loads, done.stdout.splitlines())}


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_with_its_cause_and_place(said, case):
    status, output = said[case]
    place, _, message = output.partition(": error: ")
    assert status == 2
    assert CASES[case][0] in message.splitlines()[0]
    assert place.split(":")[-2].isdigit()


def test_a_call_that_ran_out_of_time_leaves_the_game_usable(skirmish, monkeypatch):
    sources = rules_of(skirmish()).sources
    monkeypatch.setenv("KWDSL_PATIENCE", "0.1")
    state = Rulebook(CompiledRules(sources)).start()
    with pytest.raises(kwdsl.UsageError, match="still being worked out"):
        state.ask("sum of (sum of (sum of a * b * c for a in 1 to 9000) for b in 1 to 9000) for c in 1 to 9000")
    assert state.ask("sum of a for a in 1 to 100").value == 5050
