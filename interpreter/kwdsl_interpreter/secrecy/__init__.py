"""Secrecy that follows the data: what is stored, counted or remembered is as secret as its source.

`visibility` says which facts a side cannot see now. `flows` finds in the program where each field comes from and goes
to, `fields` and `past` judge the fields and the earlier facts of one position, and `evaluator` refuses to read them.
`screening` is a quicker form of that evaluator.
"""

from .evaluator import SideEvaluator
from .fields import FieldSecrets, pieces_in
from .flows import flows_of
from .past import Past
from .screening import ScreeningEvaluator

__all__ = ["FieldSecrets", "Past", "ScreeningEvaluator", "SideEvaluator", "flows_of", "pieces_in"]
