"""The workshop of one server: the projects in its folder, and the running of calls."""

import secrets
import threading
from pathlib import Path

from pydantic import BaseModel, ValidationError

from kwdsl import IllegalAction, RecordError, RulebookError, UsageError
from kwdsl.service import Refusal, Service
from kwdsl.service.files import inside
from kwdsl.service.redaction import Redactor

from .calls import CALLS, Download
from .project import Project


class Workshop:
    """Any number of threads may make calls at once. Whoever serves it must `check_key` first."""

    def __init__(self, service: Service) -> None:
        self.service, self.folder = service, service.store.folder.resolve()
        self.redactor = Redactor(service.rulebooks.places)
        self._saving = threading.Lock()

    def check_key(self, key: str) -> None:
        """The server's `trust` has no say here, since the workshop writes files and shows every rule."""
        if not secrets.compare_digest(key.encode(), self.service.store.key.encode()):
            raise Refusal("denied", "Only the host can use the workshop. Open the link that `kwdsl serve` printed.")

    def call(self, name: str, request: object, data: bytes = b"") -> BaseModel | Download:
        """`request` is the call's model, or JSON data for it. `data` is its upload. Raises `Refusal`."""
        call = CALLS[name]
        try:
            checked = call.request.model_validate(request)
        except ValidationError as error:
            raise Refusal.of_fields(error.errors()) from None
        try:
            return call.function(self, checked, data) if call.upload else call.function(self, checked)
        except RulebookError as error:
            diagnostics = self.redactor.diagnostics(error.diagnostics)
            raise Refusal("rulebook", self.redactor.error(error), diagnostics=diagnostics) from None
        except (UsageError, RecordError, IllegalAction) as error:
            raise Refusal("usage", self.redactor.error(error)) from None

    def projects(self) -> dict[str, Project]:
        """The games and variants in the served folder, by their ids in the catalogue."""
        paths = self.service.rulebooks.paths()
        return {id_: Project(id_, path.resolve(), self._saving) for id_, path in paths.items() if self._is_own(path)}

    def project(self, id_: str) -> Project:
        if found := self.projects().get(id_):
            return found
        raise UsageError(f"The served folder has no variant or game named {id_!r}. It may have been moved or deleted.")

    def _is_own(self, path: Path) -> bool:
        """What is bundled stays as it is, even when kwdsl's own source folder is the one served."""
        return inside(path, self.folder) and self.folder in (path.resolve(), path.resolve().parent)
