"""Reading and replacing a record's file, which other processes use too, and which must outlive a crash."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kwdsl.storage import atomic, locks

SIZE_LIMIT = 64_000_000
LOCK_WAIT = 20.0
"""Seconds. A lock is held only while a file is compared and written."""

Where = str | os.PathLike[str]


class RecordError(Exception):
    """A record cannot be read, replayed or written."""


class Conflict(RecordError):
    """The file is not what the writer took it to be, and is left as it is."""


def read(path: Where) -> bytes:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise RecordError(f"{path}: This is not an ordinary file.")
        if os.path.getsize(path) > SIZE_LIMIT:
            raise RecordError(f"{path}: This is larger than a record may be ({SIZE_LIMIT // 1_000_000} MB).")
        return Path(path).read_bytes()
    except OSError as error:
        raise RecordError(f"{path}: This cannot be read: {error.strerror}.") from None


def write(path: Where, data: bytes, *, over: bool | Callable[[bytes], bool] = True) -> None:
    """The file is at every moment the old one or the new one, and the new one is on the disk on return.

    `over` says whether a file that is there may be replaced, or tells that from its bytes. A new file is private.
    """
    if len(data) > SIZE_LIMIT:
        raise RecordError(f"{path}: This would be larger than a record may be ({SIZE_LIMIT // 1_000_000} MB).")
    target = Path(os.path.realpath(path))
    if os.path.exists(target) and not os.path.isfile(target):
        raise RecordError(f"{path}: This is not an ordinary file.")
    with locked(path):
        if callable(over) and target.exists() and not over(read(path)):
            raise Conflict(f"{path}: Something else has changed this game since it was read, so nothing was done.")
        # A symbolic link is followed when overwriting. Otherwise it counts as a file, even if it leads nowhere.
        name = target if over else Path(path)
        try:
            atomic.write(name, data, overwrite=bool(over), durable=True, draft=_beside(target, "saving"))
        except FileExistsError:
            raise Conflict(f"{path} already exists. Choose another name.") from None
        try:
            atomic.sync_folder(target.parent)
        except OSError as error:
            raise RecordError(f"{path}: This was written, but the disk did not confirm it: {error.strerror}.") from None


def move(path: Path, target: Path) -> None:
    """Renames a file while nothing is saving it. Raises `Conflict` if another file has that name."""
    one_for_each_lock = {str(_beside(Path(os.path.realpath(one)), "lock")).casefold(): one for one in (target, path)}
    with ExitStack() as held:
        for _, one in sorted(one_for_each_lock.items()):
            held.enter_context(locked(one))
        is_only_recased = str(path).casefold() == str(target).casefold() and target.exists() and target.samefile(path)
        if os.path.lexists(target) and not is_only_recased:
            raise Conflict(f"{target} already exists. Choose another name.")
        os.rename(path, target)


@contextmanager
def locked(path: Where) -> Iterator[None]:
    """Keeps out other threads and processes. An `OSError` in the block is reported as a failure to save."""
    try:
        with locks.locked(_beside(Path(os.path.realpath(path)), "lock"), LOCK_WAIT):
            yield
    except OSError as error:
        cause = error.strerror
        if isinstance(error, TimeoutError) and error.errno is None:
            cause = "Another program is saving it, and has not finished"
        raise RecordError(f"{path}: This cannot be saved: {cause}.") from None


def _beside(target: Path, role: str) -> Path:
    """A hidden file's name. Long names are cut to fit, and records that then share a draft share a lock too."""
    return target.parent / f".{target.name[:50]}.{role}"
