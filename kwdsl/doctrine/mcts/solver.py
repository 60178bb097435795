"""Exact results, worked back from the ends of the game. They hold only where nothing is hidden."""

from kwdsl_interpreter.position import Position

from .worlds import Key, Point, World

_DEPTH = 60
"""Choices and dice that `exhaust` follows in one line."""


def best_solved(point: Point) -> Key | None:
    """Among the solved choices: the quickest win, or else the best result that is furthest off."""

    def merit(key: Key) -> tuple[float, int]:
        child = point.children[key]
        reward = (child.exact or ())[point.seat or 0]
        return reward, -child.distance if reward == 1 else child.distance

    return max((key for key, child in point.children.items() if child.exact is not None), key=merit, default=None)


def solved(world: World, point: Point) -> bool:
    """Gives a point its exact result, if that follows from its children's."""
    if point.exact is not None:
        return True
    known = {key: child.exact for key, child in point.children.items() if child.exact is not None}
    if not known:
        return False
    if point.seat is None:
        if len(known) < len(point.children) or len(known) < len(odds := world.odds(point)):
            return False
        means = (sum(odds[key] * one[seat] for key, one in known.items()) for seat in range(len(world.drawn)))
        point.exact = tuple(round(mean, 9) for mean in means)
        point.distance = 1 + max(child.distance for child in point.children.values())
        return True
    is_whole = not point.is_partial and len(known) == len(point.options or ())
    if not (is_whole or any(rewards[point.seat] == 1 for rewards in known.values())):
        return False
    best = point.children[best_solved(point)]
    point.exact, point.distance = best.exact, best.distance + 1
    return True


def exhaust(world: World, steps: float) -> None:
    """Solves the root depth first, and each position only once. It gives up after so many steps, or at a die."""
    limit, known = world.steps + steps, dict[Position, Point]()

    def settle(point: Point, depth: int) -> bool:
        if point.exact is not None:
            return True
        if point.draft is None and (same := known.get(point.position)):
            point.exact, point.distance = same.exact, same.distance
            return True
        if point.seat is None or depth > _DEPTH or world.steps > limit:
            return False
        for key in list(world.options(point)):
            if (child := world.child(point, key)) and not settle(child, depth + 1):
                return False
            if child and child.exact and child.exact[point.seat] == 1:
                break
        if solved(world, point) and point.draft is None:
            known[point.position] = point
        return point.exact is not None

    settle(world.root, 0)
