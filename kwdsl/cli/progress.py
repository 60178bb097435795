"""What long commands share: their `--jobs` option, and a line of progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

Jobs = Annotated[int | None, typer.Option(min=1, max=256, help="How many processes. Default: one for each core.")]


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """On standard error: one line that is rewritten on a terminal, and elsewhere a new one every ten seconds."""
    is_live, started = sys.stderr.isatty(), time.monotonic()
    last, width = started, 0

    def show(what: str, done: int, total: int) -> None:
        nonlocal last, width
        if (now := time.monotonic()) - last >= (0.2 if is_live else 10):
            text = f"{done:,} of {total:,} {what}, {now - started:.0f} s".ljust(width)
            print(text, end="\r" if is_live else "\n", file=sys.stderr, flush=True)
            last, width = now, len(text) * is_live

    try:
        yield show
    finally:
        if width:
            print(" " * width, end="\r", file=sys.stderr, flush=True)
