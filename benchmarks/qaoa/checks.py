"""What a careful programmer would assert about QAOA, from the algorithm and the graph alone."""

import functools
from collections.abc import Iterator

from qiskit import QuantumCircuit

from qdbench.authoring import (
    Alike,
    Always,
    Case,
    Check,
    Operand,
    Share,
    Subject,
    UnitTest,
    calls,
    measured,
    register,
    superposition,
)

# The problem, as its owner would state it to the tester.
GRAPH = {(0, 1): 1.0, (1, 2): 0.8, (2, 3): 1.2, (3, 4): 0.9, (0, 4): 0.4, (0, 3): 1.1}


def cut(sides: int) -> float:
    return round(sum(w for (a, b), w in GRAPH.items() if sides >> a & 1 != sides >> b & 1), 6)


BEST = max(map(cut, range(32)))


def is_right(weight: float, case: Case) -> bool:
    return abs(weight - BEST) < 1e-6


def _even(value: int) -> bool:
    return value.bit_count() % 2 == 0


def preconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        if first := next(calls(subject.program.build(**case), "cost_layer"), None):
            yield from superposition("cost_layer: uniform sides", first.before(), first["sides"])


def progress(subject: Subject) -> Iterator[Check]:
    """Flipping all sides is a symmetry, and a slower schedule finds the best cut no less often."""
    for case in subject.cases:
        for k, call in enumerate(calls(subject.program.build(**case), "mixer_layer"), 1):
            parity = measured(call.after(), call["sides"], "X")
            yield Check(
                f"mixer_layer: even X parity after layer {k}", [parity], Always(_even), "invariant"
            )
        slow, fast = (
            functools.partial(subject.program.build, layers=n) for n in (2 * case["layers"], 2)
        )
        no_worse = Share(lambda a, b: cut(a) >= cut(b), 0.5)
        yield Check("schedule: more layers cut no less", [slow, fast], no_worse, "invariant")


def postconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        circuit = subject.program.build(**case)
        weighs = functools.partial(
            lambda case, sides: abs(subject.program.answer(sides, case) - cut(sides)) < 1e-6, case
        )
        yield Check("answer: it is the weight of the cut", [circuit], Always(weighs))
        # Far better than chance, which finds a best cut twice in 32 draws.
        yield Check(
            "build: the best cut comes often", [circuit], Share(lambda s: cut(s) == BEST, 0.25)
        )
        balanced = Share(lambda sides: bool(sides & 1), 0.5, 0.5)
        yield Check("build: node 0 is on either side", [circuit], balanced, "invariant")


def unit_tests(subject: Subject) -> Iterator[Check]:
    for test in _unit_tests():
        yield from test.checks(subject.program)


@functools.cache
def _unit_tests() -> list[UnitTest]:
    angle, edges = 0.7, [(0, 2, 0.5), (2, 1, 1.3)]
    mixer, uniform = QuantumCircuit(3), QuantumCircuit(3)
    uniform.h(range(3))
    mixer.h(range(3))
    mixer.p(-2 * angle, range(3))
    mixer.h(range(3))

    def energy(sides: int) -> float:
        return sum(w * (1 - 2 * ((sides >> a ^ sides >> b) & 1)) for a, b, w in edges)

    return [
        UnitTest(
            "couple",
            {"angle": angle},
            {"first": Operand(), "second": Operand()},
            lambda first, second: {"phase": angle * (2 * (first ^ second) - 1)},
        ),
        UnitTest(
            "cost_layer",
            {"gamma": angle, "edges": edges},
            {"sides": Operand(3)},
            lambda sides: {"phase": -angle * energy(sides)},
        ),
        UnitTest("mixer_layer", {"beta": angle}, {"sides": Operand(3)}, then=mixer),
        UnitTest("prepare", {}, {"sides": Operand(3, [0], exit_form=uniform)}),
    ]


def metamorphic(subject: Subject) -> Iterator[Check]:
    """A cut and its mirror image are equally likely."""
    for case in subject.cases:
        circuit = subject.program.build(**case)
        sides, mirrored = register(circuit, "sides"), circuit.copy()
        mirrored.x(sides)
        circuits = [measured(each, sides) for each in (circuit, mirrored)]
        yield Check("build: mirror images", circuits, Alike(), "invariant")
