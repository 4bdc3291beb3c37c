"""What a careful programmer would assert about the H2 program, from the algorithm alone."""

import functools
import json
from collections.abc import Iterator, Sequence
from math import pi
from pathlib import Path

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.quantum_info import SparsePauliOp
from scipy.linalg import block_diag, expm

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
    measured,
    register,
    superposition,
)

INTEGRALS = json.loads(Path(__file__).with_name("integrals.json").read_text(encoding="utf-8"))
CHEMICAL_ACCURACY = 1.6e-3
# The occupied orbitals of Table 2. Even orbitals are spin up; 0 and 1 are bonding.
OCCUPIED = {"G": (0, 1), "E1a": (1, 3), "E1b": (0, 2), "E2a": (1, 2), "E2b": (0, 3), "E3": (2, 3)}
# Phase estimation gives one of the two nearest values at least this often, and near its bond
# length H2's Hartree-Fock state is at least 95% ground state.
NEAR_GROUND = 8 / pi**2 * 0.95


def levels() -> dict[str, float]:
    """The electronic energies with two electrons, from the closed form of a 2 x 2 problem."""
    one, two = np.array(INTEGRALS["one_body"]), np.array(INTEGRALS["two_body"])
    coulomb, exchange = two[0, 0, 1, 1], two[0, 1, 0, 1]
    paired = [2 * one[k, k] + two[k, k, k, k] for k in (0, 1)]
    low, high = np.linalg.eigvalsh([[paired[0], exchange], [exchange, paired[1]]])
    unpaired = one[0, 0] + one[1, 1] + coulomb
    return {"G": low, "E1": unpaired - exchange, "E2": unpaired + exchange, "E3": high}


def is_right(energy: float, case: Case) -> bool:
    # An electron of each spin in different orbitals is an equal mixture of E1 and E2.
    names = ["E1", "E2"] if case["state"].startswith("E2") else [case["state"][:2]]
    tolerance = max(CHEMICAL_ACCURACY, 2 * pi / 2 ** case["bits"])
    return any(abs(energy - levels()[name]) <= tolerance for name in names)


def preconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        circuit, state = subject.program.build(**case), case["state"]
        for call in calls(circuit, "estimate_phase"):
            entry, value = call.before(), sum(1 << k for k in OCCUPIED[state])
            yield from classical(
                f"estimate_phase: {state} is loaded", entry, call["orbitals"], value
            )
            yield from clean(f"estimate_phase: probe is 0 for {state}", entry, [call["probe"]])
    # The rounds are the same code for every assignment, so one assignment covers them.
    for k, call in enumerate(calls(subject.program.build(**subject.cases[0]), "evolve")):
        yield from superposition(
            f"evolve: control is |+> in round {k}", call.before(), [call["ctrl"]]
        )


def progress(subject: Subject) -> Iterator[Check]:
    steps, bits = subject.cases[0]["steps"], subject.cases[0]["bits"]

    def run(state: str = "G", steps: int = steps, bits: int = bits) -> functools.partial[object]:
        return functools.partial(subject.program.build, state=state, steps=steps, bits=bits)

    # Two estimates are each within a unit of their own phase, and the phases should differ by less
    # than a unit. The mixed assignments would fail this by jumping between levels, so G is used.
    for factor in (2, 4):
        settled = Share(functools.partial(_near, ratio=1, units=3, bits=bits), NEAR_GROUND**2)
        name = f"trotter_step: {steps} and {factor * steps} steps agree"
        yield Check(name, [run(), run(steps=factor * steps)], settled, "invariant")
    for fewer in (bits - 1, bits * 2 // 3, bits // 3):
        ratio = 2 ** (bits - fewer)
        same_start = functools.partial(_near, ratio=ratio, units=ratio + 1, bits=bits)
        name = f"estimate_phase: {bits} and {fewer} bits agree"
        yield Check(name, [run(), run(bits=fewer)], Share(same_start, NEAR_GROUND**2), "invariant")
    for level in ("E1", "E2"):
        pair = [run(f"{level}a"), run(f"{level}b")]
        yield Check(f"hamiltonian: both ways to {level} agree", pair, Alike(), "invariant")


def _near(fine: int, other: int, ratio: int, units: int, bits: int) -> bool:
    """Whether two phases are less than `units` of the finer grid apart, around the circle."""
    gap = (fine - other * ratio) % 2**bits
    return min(gap, 2**bits - gap) < units


def postconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        yield from _postconditions(subject, case)


def _postconditions(subject: Subject, case: Case) -> Iterator[Check]:
    circuit, state = subject.program.build(**case), case["state"]
    yield from clean(f"build: probe is back at 0 for {state}", circuit, register(circuit, "probe"))

    spins = sorted(k % 2 for k in OCCUPIED[state])
    kept = Always(lambda value: sorted(k % 2 for k in range(8) if value >> k & 1) == spins)
    orbitals = functools.partial(measured, circuit, register(circuit, "orbitals"))
    yield Check(f"build: electrons and spin are kept for {state}", [orbitals], kept, "invariant")

    # Repulsion only adds energy, the electrons are bound, and by the variational principle the
    # ground state lies below the Hartree-Fock state.
    lowest, unit = 2 * INTEGRALS["one_body"][0][0], 2 * pi / 2 ** case["bits"]
    highest = lowest + INTEGRALS["two_body"][0][0][0][0] if state == "G" else 0.0

    def plausible(outcome: int) -> bool:
        return lowest - unit <= subject.program.answer(outcome, case) <= highest + unit

    yield Check(f"answer: {state} is within bounds", [circuit], Share(plausible, NEAR_GROUND))


def unit_tests(subject: Subject) -> Iterator[Check]:
    for test in _unit_tests():
        yield from test.checks(subject.program)
    for phase in (0b1011, 0b0110, 0b1101):
        circuit = functools.partial(_estimate_of_known_phase, subject, phase)
        yield Check(f"estimate_phase: reads {phase}/16 exactly", [circuit], Always(phase))


def _estimate_of_known_phase(subject: Subject, phase: int) -> QuantumCircuit:
    """|1> is an eigenstate of c Z, and gains the phase c in unit time."""
    qubits, bits = QuantumRegister(2), ClassicalRegister(4)
    qc = QuantumCircuit(qubits, bits)
    qc.x(qubits[1])
    terms = [(2 * pi * phase / 16, ((0, "Z"),))]
    estimate_phase = subject.program.find("estimate_phase")
    subject.program.run(estimate_phase, qc, 2, terms, qubits[0], [qubits[1]], bits)
    return qc


@functools.cache
def _unit_tests() -> list[UnitTest]:
    """Bottom up, on made-up terms: a unit test has no second source for H2's coefficients."""
    angle = 0.7
    z, zz = ((2, "Z"),), ((0, "Z"), (3, "Z"))
    xxyy = ((0, "X"), (1, "X"), (2, "Y"), (3, "Y"))
    yzx = ((0, "Y"), (1, "Z"), (3, "X"))
    terms = [(-0.8, ()), (0.5, z), (0.3, zz), (-0.6, xxyy), (0.4, yzx)]
    operands = {"ctrl": Operand(), "orbitals": Operand(4)}
    return [
        UnitTest(
            "crz",
            {"angle": angle},
            {"ctrl": Operand(), "target": Operand()},
            lambda ctrl, target: {"phase": ctrl * angle * (target - 0.5)},
        ),
        *(
            UnitTest(
                "pauli_rotation",
                {"angle": angle, "pauli": pauli},
                operands,
                then=_controlled_product([(1, pauli)], angle),
                limit=8,
            )
            for pauli in (z, zz, xxyy, yzx)
        ),
        UnitTest(
            "trotter_step",
            {"duration": angle, "terms": terms},
            operands,
            then=_controlled_product(terms, angle),
            limit=8,
        ),
        UnitTest(
            "evolve",
            {"power": 2, "steps": 3, "terms": terms},
            operands,
            then=_controlled_product(terms * 6, 1 / 3),
            limit=8,
        ),
        *(
            UnitTest(
                "prepare",
                {"electrons": [value >> k & 1 for k in range(4)]},
                {"orbitals": Operand(4, [0])},
                lambda orbitals, value=value: {"orbitals": value},
            )
            for value in (0b0011, 0b1100, 0b0101)
        ),
    ]


def _controlled_product(
    terms: Sequence[tuple[float, Sequence[tuple[int, str]]]], duration: float
) -> QuantumCircuit:
    product = np.eye(16, dtype=complex)
    for coefficient, pauli in terms:
        term = ("".join(axis for _, axis in pauli), [index for index, _ in pauli], coefficient)
        matrix = SparsePauliOp.from_sparse_list([term], 4).to_matrix()
        product = expm(-1j * duration * matrix) @ product
    qc = QuantumCircuit(5)
    qc.unitary(block_diag(np.eye(16), product), [1, 2, 3, 4, 0])
    return qc


def metamorphic(subject: Subject) -> Iterator[Check]:
    """Flipping every spin changes no energy."""
    for level in ("E1", "E2"):
        cases = [{**subject.cases[0], "state": f"{level}{side}"} for side in "ab"]
        builds = [functools.partial(subject.program.build, **case) for case in cases]
        yield Check(f"build: {level} with all spins flipped", builds, Alike(), "invariant")
