"""Derivations: which facts gave an expression its value, and which rules changed a state."""

from .explainer import Explainer
from .states import as_if_now, latest_changes

__all__ = ["Explainer", "as_if_now", "latest_changes"]
