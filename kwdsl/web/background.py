"""The threads that move the bots and notice other programs' changes."""

import threading

from kwdsl.service import Service

from .watcher import FolderWatcher


class Background:
    """It can be started again after it has stopped. Its threads never keep the process from ending."""

    def __init__(self, service: Service) -> None:
        self._jobs = {"bots": service.bots.run, "watcher": FolderWatcher(service.store, service.rulebooks).run}
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        """Does nothing if it is running. A process that was forked has lost its threads, and gets new ones."""
        with self._lock:
            if not any(thread.is_alive() for thread in self._threads):
                self._stopped = stopped = threading.Event()
                self._threads = [
                    threading.Thread(target=job, name=f"kwdsl {name}", args=(stopped,), daemon=True)
                    for name, job in self._jobs.items()
                ]
                for thread in self._threads:
                    thread.start()

    def stop(self) -> None:
        """Returns once each bot has saved the action that it was thinking about."""
        with self._lock:
            self._stopped.set()
            threads, self._threads = self._threads, []
        for thread in threads:
            thread.join()
