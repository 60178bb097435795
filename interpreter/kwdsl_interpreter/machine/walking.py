"""Whether a move that is under way can go on. Each hex that it enters may set off events that bar the next."""

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.expressions import Guard
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.steps import Path, step_env, walker_envs


def obstacle(evaluator: Evaluator, position: Position, path: Path, index: int, movers: frozenset[int]) -> Guard | None:
    """The first rule that stops `movers` at `path.places[index]`, or forbids their next step."""
    route, places = evaluator.program.routes[path.route], path.places
    args = (movers, *path.args[1:]) if path.party else path.args
    for env in walker_envs(route, args, path.party):
        if index and route.stops:
            arrival = step_env(env, places[index - 1], places[index], index == 1)
            if stop := evaluator.first_applying(route.stops, position, arrival):
                return stop
        onward = step_env(env, places[index], places[index + 1], index == 0)
        if ban := evaluator.first_applying(route.step_bans, position, onward):
            return ban
    return None
