"""Reading and replacing a file that other processes use too, and that must outlive a crash."""

import errno
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SIZE_LIMIT = 64_000_000
LOCK_WAIT = 20.0
"""Seconds. A lock is held only while a file is compared and written."""

_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EACCES, errno.EPERM, errno.EBADF)
_BINARY = getattr(os, "O_BINARY", 0)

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
        draft = _beside(target, "saving")
        try:
            draft.unlink(missing_ok=True)  # What a killed save left.
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o600), "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if over is not False:
                with suppress(FileNotFoundError, PermissionError):  # Some disks keep no modes.
                    os.chmod(draft, target.stat().st_mode)
                os.replace(draft, target)
            elif os.path.lexists(path) or not _created(draft, target):
                raise Conflict(f"{path} already exists. Choose another name.")
        finally:
            with suppress(OSError):
                draft.unlink()
        _sync(target.parent, path)


@contextmanager
def locked(path: Where) -> Iterator[None]:
    """Keeps out other threads and processes. The system frees the lock of one that dies."""
    name = _beside(Path(os.path.realpath(path)), "lock")
    try:
        descriptor = _acquired(name)
        try:
            yield
        finally:
            with suppress(OSError):
                if os.name != "nt":
                    name.unlink()
            os.close(descriptor)
            with suppress(OSError):
                if os.name == "nt":  # It deletes no file that anyone has open.
                    name.unlink()
    except OSError as error:
        raise RecordError(f"{path}: This cannot be saved: {error.strerror}.") from None


def _acquired(name: Path) -> int:
    from filelock import lock_descriptor

    deadline = time.monotonic() + LOCK_WAIT
    while time.monotonic() < deadline:
        descriptor = os.open(name, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
        try:
            # A holder deletes the file before letting go, so the lock counts only on the file that has the name.
            if lock_descriptor(descriptor, blocking=False) and os.path.samestat(os.fstat(descriptor), name.lstat()):
                return descriptor
        except FileNotFoundError:
            pass
        except OSError as error:
            if error.errno in _UNSUPPORTED:
                return descriptor
            os.close(descriptor)
            raise
        os.close(descriptor)
        time.sleep(0.01)
    raise OSError(errno.EBUSY, "Another program is saving it, and has not finished")


def _beside(target: Path, role: str) -> Path:
    """Long names are cut to fit. Those that then share a draft share a lock too."""
    return target.parent / f".{target.name[:50]}.{role}"


def _created(draft: Path, target: Path) -> bool:
    """A link fails if the name is taken, even by a program that knows nothing of our lock."""
    try:
        os.link(draft, target)
    except FileExistsError:
        return False
    except OSError:
        os.replace(draft, target)
    return True


def _sync(folder: Path, path: Where) -> None:
    """Until its folder is on the disk, a power cut could bring the old file back."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise RecordError(f"{path}: This was written, but the disk did not confirm it: {error.strerror}.") from None
