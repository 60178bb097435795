"""What the service needs to know of files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kwdsl import RecordError
from kwdsl.record import disk

HIDDEN = ".kwdsl"
"""The folder, beside the records, that holds their seats and the host's key."""

Stat = tuple[int, ...]


def stat_of(path: Path) -> Stat:
    """Differs after every write, even one that puts an older copy back. Empty if there is no such file."""
    try:
        found = path.lstat()
    except OSError:
        return ()
    return found.st_ino, found.st_mtime_ns, found.st_ctime_ns, found.st_size


def inside(path: Path, folder: Path) -> bool:
    """False for a link that leads out of the folder."""
    with suppress(OSError, RuntimeError):
        return path.resolve().is_relative_to(folder.resolve())
    return False


def write_private(path: Path, text: str, *, over: bool = True) -> None:
    """Atomic, and readable only by the owner."""
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise RecordError(f"{path}: This cannot be saved: {error.strerror}.") from None
    disk.write(path, text.encode(), over=over)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "record.json")
