"""What a careful programmer would assert about Shor's algorithm, from the algorithm alone."""

import functools
from collections.abc import Iterator
from math import gcd, pi

from qiskit import QuantumCircuit
from qiskit.synthesis import synth_qft_full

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
    classical,
    clean,
    entangled,
    register,
    superposition,
)


def is_right(factors: tuple[int, int], case: Case) -> bool:
    return factors[0] * factors[1] == case["modulus"] and 1 < min(factors)


def preconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        circuit = subject.program.build(**case)
        for call in calls(circuit, "exponentiate"):
            entry = call.before()
            yield from superposition("exponentiate: uniform exponent", entry, call["exponent"])
            yield from classical("exponentiate: x is 1", entry, call["x"], 1)
        for k, call in enumerate(calls(circuit, "multiply")):
            entry = call.before()
            ancillas = [*call["scratch"], call["flag"]]
            yield from clean(f"multiply: ancillas are 0 at call {k}", entry, ancillas)
            if k == 1:
                pair = [register(circuit, "exponent")[0], *call["x"]]
                branches = [0 | 1 << 1, 1 | case["guess"] << 1]
                yield from entangled("multiply: x is entangled at call 1", entry, pair, branches)


def progress(subject: Subject) -> Iterator[Check]:
    """After k multiplications the state is the sum over e of |e>|guess^(e mod 2^k)>."""
    for case in subject.cases:
        circuit = subject.program.build(**case)
        exponent, x = register(circuit, "exponent"), register(circuit, "x")
        for k, call in enumerate(calls(circuit, "multiply"), 1):
            branches = [
                e | pow(case["guess"], e % 2**k, case["modulus"]) << len(exponent)
                for e in range(2 ** len(exponent))
            ]
            yield from entangled(f"multiply: state {k}", call.after(), exponent + x, branches)


def postconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        yield from _postconditions(subject, case)


def _postconditions(subject: Subject, case: Case) -> Iterator[Check]:
    circuit = subject.program.build(**case)
    ancillas = register(circuit, "scratch") + register(circuit, "flag")
    yield from clean("build: ancillas are back at 0", circuit, ancillas)

    def factors(outcome: int) -> tuple[int, int] | None:
        return subject.program.answer(outcome, case)

    def never_wrong(outcome: int) -> bool:
        return (found := factors(outcome)) is None or is_right(found, case)

    yield Check("answer: factors multiply back", [circuit], Always(never_wrong), "invariant")
    modulus, outcomes = case["modulus"], 2 ** case["bits"]
    order = next(r for r in range(1, modulus) if pow(case["guess"], r, modulus) == 1)
    if outcomes % order == 0:
        on_peak = Always(lambda outcome: outcome % (outcomes // order) == 0)
        yield Check("build: the output is a multiple of 2^bits / order", [circuit], on_peak)
        # Each of the `order` peaks is equally likely, and those coprime to it reveal it.
        useful = sum(gcd(peak, order) == 1 for peak in range(order)) / order
        often_enough = Share(lambda outcome: factors(outcome) is not None, useful)
        yield Check("answer: factors come often enough", [circuit], often_enough)


def unit_tests(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        for test in _unit_tests(**case):
            yield from test.checks(subject.program)


@functools.cache
def _unit_tests(modulus: int, guess: int, bits: int) -> list[UnitTest]:
    """Bottom up, so that the first failure names the lowest faulty subroutine."""
    width = modulus.bit_length()
    return [
        *_library_tests(width + 1),
        *(test for sign in (1, -1) for test in _arithmetic_tests(modulus, guess, sign)),
        *_algorithm_tests(modulus, guess, bits),
    ]


def _library_tests(width: int) -> Iterator[UnitTest]:
    qubit, angle = Operand(), 0.7
    fourier = synth_qft_full(width, do_swaps=False)
    yield UnitTest(
        "cphase",
        {"angle": angle},
        {"ctrl": qubit, "target": qubit},
        lambda ctrl, target: {"phase": angle * ctrl * target},
    )
    yield UnitTest(
        "ccphase",
        {"angle": angle},
        {"ctrl0": qubit, "ctrl1": qubit, "target": qubit},
        lambda ctrl0, ctrl1, target: {"phase": angle * ctrl0 * ctrl1 * target},
    )
    yield UnitTest(
        "swap",
        {},
        {"first": qubit, "second": qubit},
        lambda first, second: {"first": second, "second": first},
    )
    yield UnitTest(
        "cswap",
        {},
        {"ctrl": qubit, "first": qubit, "second": qubit},
        lambda ctrl, first, second: {"first": second, "second": first} if ctrl else {},
    )
    yield UnitTest("qft", {}, {"qubits": Operand(width, exit_form=fourier)}, limit=8)
    yield UnitTest("inverse_qft", {}, {"qubits": Operand(width, entry_form=fourier)}, limit=8)
    yield UnitTest(
        "reverse_bits",
        {},
        {"qubits": Operand(4)},
        lambda qubits: {"qubits": int(f"{qubits:04b}"[::-1], 2)},
        limit=4,
    )
    for count in range(3):
        yield UnitTest(
            "rotate",
            {"angle": pi / 3},
            {"ctrls": Operand(count), "target": qubit},
            lambda ctrls, target, on=2**count - 1: {"phase": pi / 3 * (ctrls == on) * target},
        )


def _arithmetic_tests(modulus: int, a: int, sign: int) -> Iterator[UnitTest]:
    verb = "add" if sign > 0 else "subtract"
    width = modulus.bit_length() + 1
    fourier = synth_qft_full(width, do_swaps=False)
    residues, zero = range(modulus), Operand(valid=[0])
    for count, term in enumerate([modulus, modulus - a, a]):
        yield UnitTest(
            verb,
            {"a": term},
            {"ctrls": Operand(count), "b": Operand(width, None, fourier, fourier)},
            lambda ctrls, b, on=2**count - 1, term=term: {
                "b": (b + sign * term * (ctrls == on)) % 2**width
            },
            limit=2 << count,
        )
    yield UnitTest(
        f"modular_{verb}",
        {"a": a, "modulus": modulus},
        {"ctrls": Operand(2), "b": Operand(width, residues, fourier, fourier), "flag": zero},
        lambda ctrls, b, flag: {"b": (b + sign * a * (ctrls == 3)) % modulus},
    )
    yield UnitTest(
        f"multiply_{verb}",
        {"a": a, "modulus": modulus},
        {
            "ctrl": Operand(),
            "x": Operand(width - 1, residues),
            "b": Operand(width, residues),
            "flag": zero,
        },
        lambda ctrl, x, b, flag: {"b": (b + sign * a * x * ctrl) % modulus},
        limit=6,
    )


def _algorithm_tests(modulus: int, guess: int, bits: int) -> Iterator[UnitTest]:
    width = modulus.bit_length()
    work = {
        "x": Operand(width, range(modulus)),
        "scratch": Operand(width + 1, [0]),
        "flag": Operand(valid=[0]),
    }
    yield UnitTest(
        "multiply",
        {"a": guess, "a_inverse": pow(guess, -1, modulus), "modulus": modulus},
        {"ctrl": Operand(), **work},
        lambda ctrl, x, scratch, flag: {"x": x * guess**ctrl % modulus},
        limit=6,
    )
    powers = [pow(guess, 2**k, modulus) for k in range(bits)]
    yield UnitTest(
        "exponentiate",
        {"powers": powers, "inverses": [pow(p, -1, modulus) for p in powers], "modulus": modulus},
        {"exponent": Operand(bits), **work},
        lambda exponent, x, scratch, flag: {"x": x * guess**exponent % modulus},
        limit=4,
    )
    uniform = QuantumCircuit(bits)
    uniform.h(range(bits))
    yield UnitTest(
        "prepare",
        {},
        {"exponent": Operand(bits, [0], exit_form=uniform), "x": Operand(width, [0])},
        lambda exponent, x: {"x": 1},
    )
    yield UnitTest("read_phase", {}, {"exponent": Operand(bits, entry_form=synth_qft_full(bits))})


def metamorphic(subject: Subject) -> Iterator[Check]:
    """A guess and its inverse have the same order, and so the same outcomes."""
    for case in subject.cases:
        guesses = (case["guess"], pow(case["guess"], -1, case["modulus"]))
        builds = [functools.partial(subject.program.build, **{**case, "guess": g}) for g in guesses]
        yield Check("build: a guess and its inverse agree", builds, Alike(), "invariant")
