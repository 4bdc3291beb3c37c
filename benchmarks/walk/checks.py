"""What a careful programmer would assert about the walk, from its definition alone."""

import functools
from collections import Counter
from collections.abc import Iterator

import numpy as np
from qiskit import QuantumCircuit

from qdbench.authoring import (
    Alike,
    Always,
    Case,
    Check,
    Follows,
    Operand,
    Share,
    Subject,
    UnitTest,
    calls,
    classical,
    clean,
    measured,
    register,
)


def is_right(distance: int, case: Case) -> bool:
    """The likeliest distance, from the recurrence of the walk's amplitudes."""
    size = 2 ** case["n"]
    down, up = np.zeros((2, size), dtype=complex)
    down[0], up[0] = 1, 1j
    for _ in range(case["steps"]):
        down, up = np.roll(down + up, -1), np.roll(down - up, 1)
    weights: Counter[int] = Counter()
    for place, weight in enumerate(abs(down) ** 2 + abs(up) ** 2):
        weights[min(place, size - place)] += weight
    # A vote of a few attempts cannot tell the likeliest from one nearly as likely.
    return weights[distance] >= max(weights.values()) / 4


def _reachable(case: Case, steps: int) -> Always:
    """The walker has moved by at most `steps`, and by a number of their parity."""
    places = {(case["start"] + move) % 2 ** case["n"] for move in range(-steps, steps + 1, 2)}
    return Always(places.__contains__)


def preconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        for k, call in enumerate(calls(subject.program.build(**case), "step")):
            entry = call.before()
            if k == 0:
                yield from classical(
                    "step: the walker is at its start", entry, call["place"], case["start"]
                )
                turned = entry.copy()
                turned.sdg(call["coin"])
                yield Check(
                    "step: the coin is |+i>", [measured(turned, [call["coin"]], "X")], Always(0)
                )
            yield from clean(f"step: carries are 0 at call {k}", entry, call["carry"])


def progress(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        for k, call in enumerate(calls(subject.program.build(**case), "step"), 1):
            places = measured(call.after(), call["place"])
            yield Check(f"step: within reach after {k}", [places], _reachable(case, k), "invariant")
            # A symmetric walk shows no interference before its fourth step.
            if k <= 3 and 2 * k < 2 ** case["n"]:
                moves = Counter(2 * each.bit_count() - k for each in range(2**k))
                weights = {(case["start"] + m) % 2 ** case["n"]: n / 2**k for m, n in moves.items()}
                yield Check(f"step: binomial after {k}", [places], Follows(weights))


def postconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        yield from _postconditions(subject, case)


def _postconditions(subject: Subject, case: Case) -> Iterator[Check]:
    circuit, size, steps = subject.program.build(**case), 2 ** case["n"], case["steps"]
    yield from clean("build: carries are back at 0", circuit, register(circuit, "carry"))
    yield Check("build: within reach", [circuit], _reachable(case, steps), "invariant")
    valid = Always(
        lambda outcome: subject.program.answer(outcome, case) in range(steps % 2, steps + 1, 2)
    )
    yield Check("answer: a distance within reach", [circuit], valid, "invariant")
    if steps % 2 and 2 * steps < size:
        ahead = Share(lambda outcome: 0 < (outcome - case["start"]) % size < size // 2, 0.5, 0.5)
        yield Check("build: both sides are equally likely", [circuit], ahead, "invariant")


def unit_tests(subject: Subject) -> Iterator[Check]:
    for test in _unit_tests(subject.cases[0]["n"]):
        yield from test.checks(subject.program)


@functools.cache
def _unit_tests(n: int) -> list[UnitTest]:
    hadamard, plus_i = QuantumCircuit(1), QuantumCircuit(1)
    hadamard.h(0)
    plus_i.rx(-np.pi / 2, 0)
    number = {"place": Operand(n), "carry": Operand(n - 1, [0])}
    return [
        UnitTest(
            "increment",
            {},
            {"ctrl": Operand(), **number},
            lambda ctrl, place, carry: {"place": (place + ctrl) % 2**n},
        ),
        UnitTest(
            "decrement_on_zero",
            {},
            {"coin": Operand(), **number},
            lambda coin, place, carry: {"place": (place + coin - 1) % 2**n},
        ),
        UnitTest(
            "step",
            {},
            {"coin": Operand(entry_form=hadamard), **number},
            lambda coin, place, carry: {"place": (place + 2 * coin - 1) % 2**n},
        ),
        *(
            UnitTest(
                "prepare",
                {"start": start},
                {"coin": Operand(valid=[0], exit_form=plus_i), "place": Operand(n, [0])},
                lambda coin, place, start=start: {"place": start},
            )
            for start in (1, 2**n - 2)
        ),
    ]


def metamorphic(subject: Subject) -> Iterator[Check]:
    """Starting half a cycle further moves every outcome by as much."""
    for case in subject.cases:
        half = 2 ** (case["n"] - 1)
        here = subject.program.build(**case).copy()
        there = subject.program.build(**{**case, "start": case["start"] ^ half}).copy()
        there.x(register(there, "place")[-1])
        circuits = [measured(each, register(each, "place")) for each in (here, there)]
        yield Check("build: the cycle has no special place", circuits, Alike(), "invariant")
