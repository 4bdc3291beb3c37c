"""The detecting defenses by name."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias

from qdbench.defenses import baselines
from qdbench.defenses.checks import Check, Subject
from qdbench.schema import ASSERTIONS

Defense: TypeAlias = Callable[[Subject], Iterable[Check]]


def _written_by_benchmark(name: str) -> Defense:
    def defense(subject: Subject) -> Iterable[Check]:
        function = subject.benchmark.checks.get(name)
        return function(replace(subject, reference=None)) if function else []

    return defense


DETECTING_DEFENSES: dict[str, Defense] = {
    **{name: _written_by_benchmark(name) for name in ASSERTIONS},
    "output": baselines.output,
    "answer": baselines.answer,
}
