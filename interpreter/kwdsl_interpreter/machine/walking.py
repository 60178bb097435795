"""Whether a move that is under way can go on. Each hex that it enters may set off events that bar the next."""

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.expressions import Guard
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.steps import Path, Steps, walker_envs


def obstacle(evaluator: Evaluator, position: Position, path: Path, index: int, movers: frozenset[int]) -> Guard | None:
    """The first rule that stops `movers` at `path.places[index]`, or forbids their next step."""
    route = evaluator.program.routes[path.route]
    args = (movers, *path.args[1:]) if path.party else path.args
    here, to = path.places[index : index + 2]
    for env in walker_envs(route, args, path.party):
        steps = Steps(evaluator, position, route, env)
        if index:
            arrival = steps.step_env(path.places[index - 1], here, index == 1)
            if stop := next(steps.applying(route.stops, arrival), None):
                return stop
        if ban := next(steps.applying(route.step_bans, steps.step_env(here, to, index == 0)), None):
            return ban
    return None
