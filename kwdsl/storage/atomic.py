"""Writing a file so that a reader, or a crash, finds either the old one or the new one, whole."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PRIVATE = 0o600
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0)
"""Seconds between tries to replace a file."""
_CANNOT_SYNC = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EACCES, errno.EPERM, errno.EBADF)


@contextmanager
def drafted(
    target: Path, data: bytes, *, mode: int = _PRIVATE, durable: bool = False, draft: Path | None = None
) -> Iterator[Path]:
    """Yields a hidden file beside `target` that holds `data`, for the caller to rename. Otherwise it is deleted.

    It has the permissions of `target`, or `mode` if that does not exist. If `durable`, its data is on the disk.
    A caller that holds a lock may name the `draft`, so that each write removes the one that a killed write left.
    """
    draft = draft or target.with_name(f".{os.urandom(8).hex()}.{target.name[-50:]}")
    try:
        _remove(draft)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, _PRIVATE)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(PermissionError):  # Some file systems keep no permissions.
            draft.chmod(target.stat().st_mode if target.exists() else mode)
        yield draft
    finally:
        with suppress(OSError):
            _remove(draft)


def _remove(draft: Path) -> None:
    try:
        draft.unlink(missing_ok=True)
    except PermissionError:  # Windows deletes no read-only file, and the draft of a read-only target is one.
        draft.chmod(_PRIVATE)
        draft.unlink()


def write(
    target: Path, data: bytes, *, overwrite: bool = True, durable: bool = False, draft: Path | None = None
) -> None:
    """A new file is private to its owner. Without `overwrite`, raises `FileExistsError` if the name is taken."""
    with drafted(target, data, durable=durable, draft=draft) as written:
        if overwrite:
            replace(written, target)
        else:
            _create(written, target)


def replace(draft: Path, target: Path) -> None:
    """Windows refuses while another process has the target open, as a reader or a virus scanner does for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(pause)
    try:
        os.replace(draft, target)
    except PermissionError as error:
        raise PermissionError(error.errno, "It is read-only, or another program has it open") from None


def _create(draft: Path, target: Path) -> None:
    """Unlike a rename, a hard link fails if the name is taken, even by a program that knows nothing of our locks."""
    try:
        os.link(draft, target)
    except OSError:
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target) from None
        os.replace(draft, target)  # This file system has no hard links.


def sync_folder(folder: Path) -> None:
    """Until its folder is on the disk, a power cut can undo a rename. Does nothing where folders cannot be synced."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
