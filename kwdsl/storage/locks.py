"""Locks between threads and processes. The system frees the lock of a process that dies."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NO_LOCKS = (errno.EINVAL, errno.ENOLCK, errno.ENOTSUP)


@contextmanager
def locked(lock_file: Path, timeout: float) -> Iterator[None]:
    """Raises `TimeoutError` after `timeout` seconds. On a file system without locks, the block runs unlocked."""
    from filelock import FileLock  # Commands that only read do without this slow import.

    os.stat(f"{lock_file.parent}{os.sep}")  # A missing folder is an error, though `FileLock` would create it.
    lock = FileLock(lock_file, timeout=timeout)
    try:
        lock.acquire(poll_interval=0.01)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        yield
    finally:
        # Deleting the file before the release is safe, since `FileLock` tries again if it has locked a deleted file.
        with suppress(OSError):
            lock_file.unlink()
        lock.release()
