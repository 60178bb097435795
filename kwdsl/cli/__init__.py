"""The `kwdsl` command."""

import atexit
import gc
import signal
import sys

INTERRUPTED = 130
GC_THRESHOLD = 200_000
_BRIEF = frozenset({"check", "show", "moves", "do", "undo", "log", "why"})
"""These commands are run again and again, and end before their garbage matters."""


def main() -> None:
    # While it imports, Ctrl-C ends the process outright: some libraries turn a `KeyboardInterrupt` into another error.
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Importing and compiling make many objects and no garbage, and collecting would add a third to their time.
    gc.set_threshold(2_000_000 if _BRIEF.intersection(sys.argv[1:2]) else GC_THRESHOLD)
    atexit.register(gc.freeze)
    from .common import app_for
    from .streams import guard_streams

    guard_streams()
    app = app_for(sys.argv[1:])
    try:
        signal.signal(signal.SIGINT, on_interrupt)
        try:
            app(prog_name="kwdsl")
        finally:
            print(end="", flush=True)  # Here a failure to write can still set the exit status.
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if isinstance(error.__context__, KeyboardInterrupt):  # A command's own imports were cut short.
            sys.exit(INTERRUPTED)
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
