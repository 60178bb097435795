"""The files that a finished job leaves in its folder."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from kwdsl.authoring.export import protected
from kwdsl.authoring.files import write_all
from kwdsl.balance.job import Arm, Job
from kwdsl.balance.play import Result
from kwdsl.balance.summary import Estimate, Summary
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.record.game import Game
from kwdsl.referee.errors import IllegalAction

from .page import report

REPORT = "report.html"

Row = Sequence[str | float | None]


def write_outputs(folder: Path, job: Job, results: Sequence[Sequence[Result]], summary: Summary) -> None:
    sheets = {"wins": _wins(summary), "games": _games(job, results), "rules": _rules(summary)}
    files = {folder / f"{name}.csv": _sheet(rows, summary.note) for name, rows in sheets.items()}
    files[folder / "summary.json"] = summary.model_dump_json(indent=1).encode() + b"\n"
    files[folder / REPORT] = report(job, results, summary).encode()
    write_all(files, force=True)
    for arm, games, summed in zip(job.arms, results, summary.arms, strict=True):
        for fault in summed.unfinished:
            # A record that is there may have been played on from.
            if fault.record and not (folder / fault.record).exists():
                _replayed(job, arm, games[fault.games[0] - 1]).save(folder / fault.record)


def write_bot_failure(folder: Path, job: Job, result: Result) -> tuple[Path, Game]:
    """A record that stops where a bot failed. It never replaces another, which may have been played on from."""
    path = next(one for number in count(1) if not (one := folder / f"bot-failure-{number}.json").exists())
    game = _replayed(job, job.arms[result.arm], result)
    game.save(path)
    return path, game


def _replayed(job: Job, arm: Arm, result: Result) -> Game:
    game = Game.new(arm.book, job.scenario, options=arm.options, dice="manual")
    with suppress(RulebookError, IllegalAction):
        for action in result.script:
            game = game.do(action)
    return game


def _sheet(rows: Iterable[Row], note: str) -> bytes:
    """Text is protected from spreadsheets, and numbers stay numbers. The note is the last cell of the first row."""
    out = io.StringIO()
    for index, row in enumerate(rows):
        cells = (*row, ("note", note)[index] if index < 2 else "")
        csv.writer(out).writerow(protected(cell) if isinstance(cell, str) else cell for cell in cells)
    return out.getvalue().encode("utf-8-sig")


def _figures(found: Estimate | None) -> Row:
    return (found.value, found.low, found.high) if found else (None, None, None)


def _wins(summary: Summary) -> Iterator[Row]:
    yield "arm", "result", "side", "games", "of", "rate", "low", "high"
    for arm in summary.arms:
        for wins in arm.wins:
            yield arm.name, "win" if wins.side else "draw", wins.side, wins.games, arm.finished, *_figures(wins.rate)
    for one in summary.changes:
        net = one.gained - one.lost
        yield "change", "win" if one.side else "draw", one.side, net, summary.pairs, *_figures(one.change)


def _games(job: Job, results: Sequence[Sequence[Result]]) -> Iterator[Row]:
    yield "arm", "game", "result", "winner", "rule", "actions", "turn", "problem"
    for arm, games in zip(job.arms, results, strict=True):
        for one in games:
            result = one.status if one.status != "finished" else "win" if one.winners else "draw"
            problem = one.problem.partition("\n")[0]
            yield arm.name, one.game, result, " ".join(one.winners) or None, one.rule, one.actions, one.turn, problem


def _rules(summary: Summary) -> Iterator[Row]:
    yield "arm", "rule", "times", "games"
    for arm in summary.arms:
        yield from ((arm.name, use.rule, use.times, use.games) for use in arm.rules)
