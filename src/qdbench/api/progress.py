"""A progress bar on stderr, which a short run never shows."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

QUIET_SECONDS = 2


@contextmanager
def progress_bar(
    title: str, wanted: bool | Callable[[float], None]
) -> Iterator[Callable[[float], None]]:
    """A function that takes the share that is done. If `wanted` is such a function, it is used."""
    if callable(wanted):
        yield wanted
        return
    with tqdm(
        desc=title,
        total=1.0,
        disable=not wanted,
        delay=QUIET_SECONDS,
        mininterval=0.2 if sys.stderr.isatty() else 2,
        miniters=0,
        leave=False,
        smoothing=0.05,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}",
    ) as bar:
        yield lambda done: bar.update(min(done, 0.999) - bar.n)
