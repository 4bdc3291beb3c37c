"""VQE for H2. Each qubit is one electron: 0 in the bonding orbital, and 1 in the antibonding one.

The energy is the mean answer in the setting Z plus that in the setting X. The optimiser takes
exact probabilities, as with unlimited shots; the defenses judge the circuits that it settles on.
"""

import json
from functools import cache
from math import atan2, pi
from pathlib import Path

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister

from qdbench import Qubits, probabilities, role, subroutine


@cache
@role("parameters")
def coefficients() -> tuple[float, float, float, float]:
    """The weights of I, of each Z, of ZZ and of XX, in hartree."""
    integrals = json.loads(Path(__file__).with_name("integrals.json").read_text(encoding="utf-8"))
    one, two = integrals["one_body"], integrals["two_body"]
    bonding = 2 * one[0][0] + two[0][0][0][0]
    antibonding = 2 * one[1][1] + two[1][1][1][1]
    mixed = one[0][0] + one[1][1] + two[0][0][1][1]
    paired = (bonding + antibonding) / 2
    return (paired + mixed) / 2, (bonding - antibonding) / 4, (paired - mixed) / 2, two[0][1][0][1]


@subroutine
def excite(qc: QuantumCircuit, theta: float, orbitals: Qubits) -> None:
    """exp(-i theta Y0 X1 / 2): it moves both electrons together."""
    with role("compute"):
        qc.rx(pi / 2, orbitals[0])
        qc.h(orbitals[1])
        qc.cx(orbitals[0], orbitals[1])
    qc.rz(theta, orbitals[1])
    with role("undo"):
        qc.cx(orbitals[0], orbitals[1])
        qc.h(orbitals[1])
        qc.rx(-pi / 2, orbitals[0])


@subroutine
def turn(qc: QuantumCircuit, setting: str, orbitals: Qubits) -> None:
    if setting == "X":
        for k in range(len(orbitals)):
            qc.h(orbitals[k])


@role("parameters")
def energy(theta: float) -> float:
    total = 0.0
    for setting in "ZX":
        for bits, share in probabilities(build(setting, theta)).items():
            total += share * answer(int(bits, 2), setting)
    return total


@cache
@role("parameters")
def best_angle() -> float:
    """The energy is a sinusoid in the angle, so three values give its minimum."""
    here, ahead, behind = energy(0), energy(pi / 2), energy(-pi / 2)
    return round(-pi / 2 - atan2(2 * here - ahead - behind, ahead - behind), 9)


def build(setting: str, theta: float | None = None) -> QuantumCircuit:
    with role("preparation"):
        orbitals = QuantumRegister(2, "orbitals")
        qc = QuantumCircuit(orbitals, ClassicalRegister(2, "output"))
    excite(qc, best_angle() if theta is None else theta, orbitals)
    turn(qc, setting, orbitals)
    qc.measure(orbitals, qc.clbits)
    return qc


@role("answer")
def answer(outcome: int, setting: str) -> float:
    """What one shot adds to the estimate of the electronic energy."""
    identity, z, zz, xx = coefficients()
    first, second = 1 - 2 * (outcome & 1), 1 - 2 * ((outcome >> 1) & 1)
    if setting == "X":
        return xx * first * second
    return identity + z * (first + second) + zz * first * second
