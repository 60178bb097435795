"""The `kwdsl` command."""

import atexit
import gc
import sys


def main() -> None:
    # Importing and compiling make many objects and no garbage, and collecting would add a third to their time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    from .app import app_for

    app_for(sys.argv[1:])(prog_name="kwdsl")
