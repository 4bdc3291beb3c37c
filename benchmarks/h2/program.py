"""The energy levels of H2 by iterative phase estimation, in the explicit style of Scaffold."""

import json
from collections.abc import Sequence
from functools import cache
from math import pi
from pathlib import Path
from typing import TypeAlias

import numpy as np
from openfermion import InteractionOperator, jordan_wigner
from openfermion.chem.molecular_data import spinorb_from_spatial
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Clbit, Qubit

from qdbench import Qubits, repeat, role, subroutine

from subroutines import crz

Pauli: TypeAlias = tuple[tuple[int, str], ...]
Terms: TypeAlias = Sequence[tuple[float, Pauli]]

TIME = 1.0

with role("preparation"):
    # Table 2. The orbitals are bonding up, bonding down, antibonding up, antibonding down.
    ASSIGNMENTS = {
        "E3": (0, 0, 1, 1),
        "E2a": (0, 1, 1, 0),
        "E2b": (1, 0, 0, 1),
        "E1a": (0, 1, 0, 1),
        "E1b": (1, 0, 1, 0),
        "G": (1, 1, 0, 0),
    }


@cache
@role("parameters")
def hamiltonian() -> Terms:
    """The electronic Hamiltonian as weighted Pauli strings, the diagonal ones first."""
    integrals = json.loads(Path(__file__).with_name("integrals.json").read_text(encoding="utf-8"))
    two_body = np.einsum("psqr->pqrs", integrals["two_body"])
    one_body, two_body = spinorb_from_spatial(np.array(integrals["one_body"]), two_body)
    weights = jordan_wigner(InteractionOperator(0, one_body, two_body / 2)).terms
    paulis = sorted(weights, key=term_order)
    coefficients = [float(weights[pauli].real) for pauli in paulis]
    return tuple(zip(coefficients, paulis, strict=True))


def term_order(pauli: Pauli) -> tuple[bool, Pauli]:
    return any(axis != "Z" for _, axis in pauli), pauli


@role("control")
def controlled_phase(qc: QuantumCircuit, angle: float, ctrl: Qubit) -> None:
    """A global phase, once controlled, is a phase gate on the control."""
    qc.p(angle, ctrl)


@subroutine
def pauli_rotation(
    qc: QuantumCircuit, angle: float, pauli: Pauli, ctrl: Qubit, orbitals: Qubits
) -> None:
    """exp(-i angle pauli), controlled."""
    wires = [orbitals[index] for index, _ in pauli]
    with role("compute"):
        for index, axis in pauli:
            if axis == "X":
                qc.h(orbitals[index])
            elif axis == "Y":
                qc.rx(pi / 2, orbitals[index])
        for k in range(len(wires) - 1):
            qc.cx(wires[k], wires[k + 1])
    crz(qc, 2 * angle, ctrl, wires[-1])
    with role("undo"):
        for k in range(len(wires) - 2, -1, -1):
            qc.cx(wires[k], wires[k + 1])
        for index, axis in pauli:
            if axis == "X":
                qc.h(orbitals[index])
            elif axis == "Y":
                qc.rx(-pi / 2, orbitals[index])


@subroutine
def trotter_step(
    qc: QuantumCircuit, duration: float, terms: Terms, ctrl: Qubit, orbitals: Qubits
) -> None:
    """The product of exp(-i duration term) over the terms, controlled."""
    for coefficient, pauli in terms:
        if pauli:
            pauli_rotation(qc, coefficient * duration, pauli, ctrl, orbitals)
        else:
            controlled_phase(qc, -coefficient * duration, ctrl)


@subroutine
def evolve(
    qc: QuantumCircuit, power: int, steps: int, terms: Terms, ctrl: Qubit, orbitals: Qubits
) -> None:
    """U^power, controlled, where U is exp(-i H TIME) in `steps` Trotter steps."""
    with repeat(qc, steps * power):
        trotter_step(qc, TIME / steps, terms, ctrl, orbitals)


@subroutine
def remove_known_bits(qc: QuantumCircuit, known: Sequence[Clbit], probe: Qubit) -> None:
    """Take from the probe the phase of the less significant bits, which are already measured."""
    for j in range(len(known)):
        with qc.if_test((known[j], 1)):
            qc.p(-pi / 2 ** (len(known) - j), probe)


@subroutine
def estimate_phase(
    qc: QuantumCircuit,
    steps: int,
    terms: Terms,
    probe: Qubit,
    orbitals: Qubits,
    phase: Sequence[Clbit],
) -> None:
    """Measure U's phase bit by bit, the least significant first. The orbitals are kept."""
    for k in range(len(phase)):
        qc.h(probe)
        evolve(qc, 2 ** (len(phase) - 1 - k), steps, terms, probe, orbitals)
        remove_known_bits(qc, phase[:k], probe)
        qc.h(probe)
        qc.measure(probe, phase[k])
        with role("cleanup"):
            qc.reset(probe)


@subroutine
@role("preparation")
def prepare(qc: QuantumCircuit, electrons: Sequence[int], orbitals: Qubits) -> None:
    for k in range(len(orbitals)):
        if electrons[k] == 1:
            qc.x(orbitals[k])


@role("preparation")
def allocate(bits: int) -> QuantumCircuit:
    orbitals = QuantumRegister(4, "orbitals")
    probe = QuantumRegister(1, "probe")
    qc = QuantumCircuit(orbitals, probe, ClassicalRegister(bits, "phase"))
    return qc


def build(state: str, steps: int, bits: int) -> QuantumCircuit:
    qc = allocate(bits)
    orbitals, (probe,) = qc.qregs
    prepare(qc, ASSIGNMENTS[state], orbitals)
    estimate_phase(qc, steps, hamiltonian(), probe, orbitals, qc.clbits)
    return qc


@role("answer")
def answer(outcome: int, bits: int) -> float:
    """The electronic energy in hartree."""
    return -2 * pi * outcome / 2**bits / TIME
