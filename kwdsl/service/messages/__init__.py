"""What each call takes and gives, and how one is refused."""

# ruff: noqa: F403

from kwdsl_interpreter.results import REMOTE as REMOTE
from kwdsl_interpreter.results.fields import SHARED_TITLES as SHARED_TITLES

from .fields import *
from .refusals import *
from .replies import *
from .requests import *
