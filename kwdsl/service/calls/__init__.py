"""The calls. Each takes one request model and gives one reply model; its docstring is its documentation.

A method that is marked `@call` joins `CALLS` as its module is imported.
"""

from pydantic import BaseModel, ValidationError

from kwdsl import DoubtfulEdit, IllegalAction, RecordError, RulebookError, UndoRefused, UsageError
from kwdsl.record.disk import Conflict
from kwdsl.service.messages import Refusal
from kwdsl.service.seats import STALE

from .base import CALLS
from .hosting import Hosting
from .playing import Playing
from .questions import Questions
from .records import Records

__all__ = ["CALLS", "Service"]


class Service(Hosting, Playing, Questions, Records):
    """Any number of threads may make calls at once.

    With `trust` "all" no call needs the host's key; with "new", only listing saved games does.
    """

    def call(self, name: str, request: object) -> BaseModel:
        """`request` is the call's model, or JSON data for it. Raises `Refusal`."""
        if name not in CALLS:
            raise Refusal("usage", f"There is no call {name!r}. The calls are {', '.join(CALLS)}.")
        try:
            checked = CALLS[name].request.model_validate(request)
        except ValidationError as error:
            raise Refusal.of_fields(error.errors()) from None
        try:
            return CALLS[name].method(self, checked)
        except IllegalAction as error:
            raise Refusal("illegal", error.explanation.summary, explanation=error.explanation) from None
        except RulebookError as error:
            diagnostics = self._redactor.diagnostics(error.diagnostics)
            raise Refusal("rulebook", self._redactor.error(error), diagnostics=diagnostics) from None
        except Conflict:
            raise Refusal("stale", STALE) from None
        except RecordError as error:
            raise Refusal("record", self._redactor.error(error)) from None
        except DoubtfulEdit as error:
            raise Refusal("doubtful", str(error)) from None
        except (UsageError, UndoRefused) as error:
            raise Refusal("usage", self._redactor.error(error)) from None
