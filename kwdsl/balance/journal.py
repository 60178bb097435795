"""Results on disk as they come, so that a job can go on after any interruption.

The first line names the job. Each other line is a checksum and one result; one that is torn or damaged is passed
over, and its game is played again.
"""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kwdsl.authoring.files import write_all
from kwdsl.referee.errors import UsageError
from kwdsl.storage.locks import locked
from kwdsl_interpreter.english import listed

from .job import Job
from .play import Result, Task

NAME = "journal.txt"
_FORMAT = "kwdsl-journal"
_ELSEWHERE = "Choose another folder with --out."
_FOLLOWS_FROM = {"options": "rules", "bots' code": "bots"}
"""A difference that is not worth naming if there is another."""


def _line(result: Result) -> bytes:
    body = result.model_dump_json(exclude_defaults=True).encode()
    return b"%08x %s\n" % (zlib.crc32(body), body)


class Journal:
    def __init__(self, path: Path, file: BinaryIO, job: Job) -> None:
        self.path, self.file = path, file
        self.header = json.dumps({"format": _FORMAT, "job": job.identity()}).encode() + b"\n"
        self.results: dict[Task, Result] = {}
        file.seek(0)
        first = file.readline()
        if (not first.endswith(b"\n") and self.header.startswith(first)) or self._holds_no_game(first):
            file.truncate(0)
            self._append(self.header)
            return
        self._check(first, job)
        line = first
        for line in file:
            check, _, body = line.strip().partition(b" ")
            if check == b"%08x" % zlib.crc32(body):
                with suppress(ValueError):
                    result = Result.model_validate_json(body)
                    self.results[result.task] = result
        if not line.endswith(b"\n"):
            self._append(b"\n")

    def _holds_no_game(self, first: bytes) -> bool:
        """Any job may take such a journal over, as when a bot has failed at once and is then corrected."""
        is_header = first.startswith(b'{"format": "%s"' % _FORMAT.encode())
        return is_header and os.fstat(self.file.fileno()).st_size == len(first)

    def _check(self, first: bytes, job: Job) -> None:
        try:
            header = json.loads(first)
            theirs = dict(header["job"]) if header["format"] == _FORMAT else None
        except (ValueError, TypeError, KeyError, RecursionError):
            theirs = None
        if theirs is None:
            raise UsageError(f"{self.path}:1: This is not the start of a simulation's journal. {_ELSEWHERE}")
        ours = job.identity()
        differing = [key for key in ours | theirs if theirs.get(key) != ours.get(key)]
        if differing:
            what = listed([key for key in differing if _FOLLOWS_FROM.get(key) not in differing], "and")
            raise UsageError(f"{self.path.parent} holds another job, which differs in its {what}. {_ELSEWHERE}")

    def _append(self, data: bytes) -> None:
        try:
            self.file.write(data)
            self.file.flush()
            os.fsync(self.file.fileno())
        except OSError as error:
            raise UsageError(f"{self.path} cannot be written: {error.strerror}.") from None

    def add(self, results: Iterable[Result]) -> None:
        new = {result.task: result for result in results}
        self._append(b"".join(map(_line, new.values())))
        self.results |= new

    def tidy(self) -> None:
        """Closes the journal and sorts it, so that its bytes do not depend on the order in which games finished."""
        self.file.close()
        lines = (_line(self.results[task]) for task in sorted(self.results))
        write_all({self.path: self.header + b"".join(lines)}, force=True)


@contextmanager
def journal_in(folder: Path, job: Job) -> Iterator[Journal]:
    """The folder must be new, empty, or this job's."""
    path = folder / NAME
    with ExitStack() as stack:
        try:
            if folder.exists() and not folder.is_dir():
                raise UsageError(f"{folder} is not a folder. {_ELSEWHERE}")
            folder.mkdir(parents=True, exist_ok=True)
            if not path.is_file() and any(one.name[0] != "." for one in folder.iterdir()):
                raise UsageError(f"{folder} holds other files, and no simulation. {_ELSEWHERE}")
            stack.enter_context(locked(folder / f".{NAME}.lock", timeout=0))
            file = path.open("a+b")
        except TimeoutError:
            message = f"Another simulation is running in {folder}. Wait for it, or choose another with --out."
            raise UsageError(message) from None
        except OSError as error:
            raise UsageError(f"{folder} cannot be written: {error.strerror}.") from None
        try:
            yield Journal(path, file, job)
        finally:
            with suppress(OSError):  # Closing fails on a full disk, which has been reported already.
                file.close()
