"""What a careful programmer would assert about Grover's search, from the algorithm alone."""

import functools
from collections.abc import Iterator
from math import asin, floor, pi, sin

from qiskit import QuantumCircuit

from qdbench.authoring import (
    Always,
    Case,
    Check,
    Operand,
    Share,
    Subject,
    UnitTest,
    calls,
    clean,
    entangled,
    register,
    superposition,
)

# The first irreducible polynomial of each degree: the checks share no code with the program.
FIELDS = {2: 0b111, 3: 0b1011, 4: 0b10011, 5: 0b100101, 6: 0b1000011, 7: 0b10000011}


def squared(element: int, n: int) -> int:
    """Schoolbook multiplication in GF(2^n)."""
    product = 0
    for bit in reversed(range(n)):
        product <<= 1
        product ^= FIELDS[n] * (product >> n) ^ element * (element >> bit & 1)
    return product


def success(n: int, iterations: int) -> float:
    return sin((2 * iterations + 1) * asin(2 ** (-n / 2))) ** 2


def is_right(root: int, case: Case) -> bool:
    return 0 <= root < 2 ** case["n"] and squared(root, case["n"]) == case["target"]


def preconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        circuit, n = subject.program.build(**case), case["n"]
        root, square, ladder = (register(circuit, name) for name in ("root", "square", "ladder"))
        for k, call in enumerate(calls(circuit, "oracle")):
            entry = call.before()
            if k == 0:
                yield from superposition("oracle: uniform root", entry, call["root"])
            yield from clean(f"oracle: ancillas are 0 at call {k}", entry, square + ladder)
        if first := next(calls(circuit, "negate_at"), None):
            branches = [value | squared(value, n) << len(root) for value in range(2**n)]
            name = "negate_at: square is entangled with root"
            yield from entangled(name, first.before(), root + square, branches)
        for k, call in enumerate(calls(circuit, "reflect") if ladder else []):
            yield from clean(f"reflect: ladder is 0 at call {k}", call.before(), ladder)


def progress(subject: Subject) -> Iterator[Check]:
    """The chance of success grows as sin^2((2k + 1) theta)."""
    for case in subject.cases:
        for k in range(1, floor(pi / 4 * 2 ** (case["n"] / 2)) + 1):
            build = functools.partial(subject.program.build, **{**case, "iterations": k})
            share = success(case["n"], k)
            found = Share(functools.partial(is_right, case=case), share, share)
            yield Check(f"build: success after {k} iterations", [build], found)


def postconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        yield from _postconditions(subject, case)


def _postconditions(subject: Subject, case: Case) -> Iterator[Check]:
    circuit = subject.program.build(**case)
    ancillas = register(circuit, "square") + register(circuit, "ladder")
    yield from clean("build: ancillas are back at 0", circuit, ancillas)

    def root(outcome: int) -> int | None:
        return subject.program.answer(outcome, case)

    def never_wrong(outcome: int) -> bool:
        return (found := root(outcome)) is None or is_right(found, case)

    yield Check("answer: the root squares back", [circuit], Always(never_wrong), "invariant")
    # With the best number of iterations, the search fails at most once in 2^n.
    often_enough = Share(lambda outcome: root(outcome) is not None, 1 - 2 ** -case["n"])
    yield Check("answer: a root comes often enough", [circuit], often_enough)


def unit_tests(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        for test in _unit_tests(case["n"], case["target"]):
            yield from test.checks(subject.program)


@functools.cache
def _unit_tests(n: int, target: int) -> list[UnitTest]:
    """Bottom up, so that the first failure names the lowest faulty subroutine."""
    squares = [squared(1 << i, n) for i in range(n)]
    hadamards = QuantumCircuit(n)
    hadamards.h(range(n))
    element, zeros, ladder = Operand(n), Operand(n, [0]), Operand(n - 1, [0])
    complement = target ^ (2**n - 1)
    return [
        UnitTest(
            "add_square",
            {"squares": squares},
            {"root": element, "square": element},
            lambda root, square: {"square": square ^ squared(root, n)},
        ),
        UnitTest(
            "negate_all_ones",
            {},
            {"q": element, "ladder": ladder},
            lambda q, ladder: {"phase": pi * (q == 2**n - 1)},
        ),
        UnitTest(
            "negate_at",
            {"value": complement},
            {"qubits": element, "ladder": ladder},
            lambda qubits, ladder: {"phase": pi * (qubits == complement)},
        ),
        UnitTest(
            "oracle",
            {"squares": squares, "target": target},
            {"root": element, "square": zeros, "ladder": ladder},
            lambda root, square, ladder: {"phase": pi * (squared(root, n) == target)},
        ),
        UnitTest(
            "reflect",
            {},
            {"q": Operand(n, None, hadamards, hadamards), "ladder": ladder},
            lambda q, ladder: {"phase": pi * (q == 0)},
        ),
        UnitTest("prepare", {}, {"root": Operand(n, [0], exit_form=hadamards)}),
    ]


def metamorphic(subject: Subject) -> Iterator[Check]:
    """Square roots are linear in this field: that of a sum is the sum of the roots."""
    for case in subject.cases:
        for other in (1, 2 ** case["n"] - 1):
            targets = (case["target"], other, case["target"] ^ other)
            builds = [
                functools.partial(subject.program.build, **{**case, "target": t}) for t in targets
            ]
            linear = Share(lambda a, b, c: a ^ b == c, (1 - 2 ** -case["n"]) ** 3)
            yield Check(
                f"build: roots add for {case['target']} and {other}", builds, linear, "invariant"
            )
