"""What a careful programmer would assert about VQE for H2, from the method and the integrals."""

import functools
import json
from collections.abc import Iterator
from math import pi, sin
from pathlib import Path

from qiskit import QuantumCircuit
from qiskit.quantum_info import Pauli
from scipy.linalg import expm, hadamard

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
    measured,
)

INTEGRALS = json.loads(Path(__file__).with_name("integrals.json").read_text(encoding="utf-8"))
HARTREE_FOCK = 2 * INTEGRALS["one_body"][0][0] + INTEGRALS["two_body"][0][0][0][0]
EXCHANGE = INTEGRALS["two_body"][0][1][0][1]


def is_right(term: float, case: Case) -> bool:
    """Most shots in Z find the Hartree-Fock state. In X, each gives the exchange integral."""
    found, expected = (term, HARTREE_FOCK) if case["setting"] == "Z" else (abs(term), EXCHANGE)
    return abs(found - expected) < 1.6e-3


def _paired(value: int) -> bool:
    return value in (0, 3)


def preconditions(subject: Subject) -> Iterator[Check]:
    circuit = subject.program.build(**subject.cases[0])
    for call in calls(circuit, "excite"):
        yield from classical("excite: the Hartree-Fock state", call.before(), call["orbitals"], 0)
    for call in calls(circuit, "turn"):
        orbitals = measured(call.before(), call["orbitals"])
        yield Check("turn: the electrons are paired", [orbitals], Always(_paired), "invariant")


def progress(subject: Subject) -> Iterator[Check]:
    """At the angles that the optimiser tries, the state is cos|00> + sin|11> of half the angle."""
    for theta in (0, pi / 2, -pi / 2):
        in_z, in_x = (
            functools.partial(subject.program.build, setting=s, theta=theta) for s in "ZX"
        )
        excited, even = round(sin(theta / 2) ** 2, 12), round((1 + sin(theta)) / 2, 12)
        yield Check(
            f"excite: population at {theta:.2f}", [in_z], Share(lambda v: v == 3, excited, excited)
        )
        yield Check(f"excite: coherence at {theta:.2f}", [in_x], Share(_paired, even, even))


def postconditions(subject: Subject) -> Iterator[Check]:
    in_z, in_x = ({"setting": each} for each in "ZX")
    populations, coherence = subject.program.build(**in_z), subject.program.build(**in_x)
    yield Check("build: the electrons are paired", [populations], Always(_paired), "invariant")
    # Near its bond length, H2's Hartree-Fock state is at least 95% ground state.
    mostly = Share(lambda v: abs(subject.program.answer(v, in_z) - HARTREE_FOCK) < 1.6e-3, 0.95)
    yield Check("answer: mostly the Hartree-Fock energy", [populations], mostly)
    lowers = Share(lambda v: subject.program.answer(v, in_x) < 0, 0.5)
    yield Check("answer: correlation lowers the energy", [coherence], lowers, "invariant")


def unit_tests(subject: Subject) -> Iterator[Check]:
    for test in _unit_tests():
        yield from test.checks(subject.program)


@functools.cache
def _unit_tests() -> list[UnitTest]:
    rotation, hadamards = QuantumCircuit(2), QuantumCircuit(2)
    rotation.unitary(expm(-0.35j * Pauli("XY").to_matrix()), [0, 1])
    hadamards.unitary(hadamard(4) / 2, [0, 1])
    orbitals = {"orbitals": Operand(2)}
    return [
        UnitTest("excite", {"theta": 0.7}, orbitals, then=rotation),
        UnitTest("turn", {"setting": "X"}, orbitals, then=hadamards),
        UnitTest("turn", {"setting": "Z"}, orbitals),
    ]


def metamorphic(subject: Subject) -> Iterator[Check]:
    """Populations are even in the angle, and coherences are the same at theta and pi - theta."""
    for setting, other in (("Z", -1.0), ("X", pi - 1.0)):
        circuits = [subject.program.build(setting=setting, theta=theta) for theta in (1.0, other)]
        yield Check(f"excite: mirrored angles in {setting}", circuits, Alike(), "invariant")
