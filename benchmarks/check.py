"""How long `kwdsl check` takes from the shell on a small variant of each game, once the caches are warm.

python benchmarks/check.py [GAME...]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import keep_bytecode

import kwdsl

RUNS = 9


def seconds(path: Path) -> float:
    started = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("kwdsl"), "check", path], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        keep_bytecode(folder)
        for game in sys.argv[1:] or kwdsl.games():
            path, times = Path(folder, "mine.kw"), []
            for run in range(RUNS + 1):  # The file differs each time, as it does while it is being edited.
                path.write_text(f'variant "Mine" of {game}\nrule H1 "Late."\n    always turn is at most {99 + run}\n')
                times.append(seconds(path))
            print(f"{game:20} median {statistics.median(times[1:]):.2f} s, best {min(times[1:]):.2f} s")


if __name__ == "__main__":
    main()
