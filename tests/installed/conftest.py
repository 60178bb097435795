"""The package as a user gets it: the wheel, built once for a run and unpacked outside the checkout."""

import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import pytest
from filelock import FileLock
from support import ROOT


class Installed:
    """Runs Python with the unpacked wheel ahead of the checkout on its path. `kwdsl` on its PATH does the same."""

    def __init__(self, folder):
        (self.wheel,) = folder.glob("*.whl")
        self.site = folder / "site"
        path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
        self.env = os.environ | {"PYTHONPATH": str(self.site), "PATH": path, "PYTHONUNBUFFERED": "1"}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)

    KWDSL = ("-c", "import kwdsl.cli; kwdsl.cli.main()")

    def python(self, *args, cwd, typed=None, status=0):
        """Its output, once its exit status is as expected."""
        command = [sys.executable, *map(str, args)]
        done = subprocess.run(command, cwd=cwd, env=self.env, input=typed, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def kwdsl(self, *args, **how):
        return self.python(*self.KWDSL, *args, **how)

    @contextmanager
    def running(self, *args, cwd, **how):
        """A Python process, whose `stdout` holds its errors too. It is ended with the block."""
        command = [sys.executable, *map(str, args)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=cwd, env=self.env, **pipes, **how) as process:
            try:
                yield process
            finally:
                process.kill()


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "installed"  # Workers share it.
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "site").exists():
            command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
            subprocess.run(command, cwd=ROOT, check=True)
            with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
                archive.extractall(folder / "site")
    return Installed(folder)
