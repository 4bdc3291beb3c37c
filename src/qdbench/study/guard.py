"""Run other people's code in a process of its own, so that a hang or a crash stops nothing."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple, TypeVar

from qdbench.errors import describe

Item = TypeVar("Item")
Result = TypeVar("Result")
# After this many hangs or crashes in a row, the rest is not tried.
PATIENCE = 3


class Failure(NamedTuple):
    cause: str


def guarded(
    work: Callable[[Item], Result], items: Sequence[Item], seconds: float
) -> list[Result | Failure]:
    """`work` on each item, with `seconds` for each."""
    results: list[Result | Failure] = []
    streak = 0
    while len(results) < len(items) and streak < PATIENCE:
        for result, fatal in _until_fatal(work, items[len(results) :], seconds):
            results.append(result)
            streak = streak + 1 if fatal else 0
    given_up = Failure(f"not run: the plug-in hung or crashed {PATIENCE} times in a row")
    return results + [given_up] * (len(items) - len(results))


def _until_fatal(
    work: Callable[[Item], Result], items: Sequence[Item], seconds: float
) -> Iterator[tuple[Result | Failure, bool]]:
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    worker = context.Process(target=_serve, args=(work, items, theirs), daemon=True)
    worker.start()
    theirs.close()
    try:
        for _ in items:
            if not ours.poll(seconds):
                yield Failure(f"the plug-in gave no result within {seconds:g} s"), True
                return
            yield ours.recv(), False
    except EOFError:
        yield Failure("the plug-in ended its process"), True
    finally:
        worker.kill()
        worker.join()
        ours.close()


def _serve(work: Callable[[Item], object], items: Sequence[Item], pipe: Connection) -> None:
    for item in items:
        try:
            pipe.send(work(item))
        except BaseException as error:  # even `sys.exit` is only this item's failure
            pipe.send(Failure(describe(error)))
