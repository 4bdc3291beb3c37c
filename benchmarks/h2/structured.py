"""The energy levels of H2 with compute/uncompute and control blocks."""

from collections.abc import Sequence
from itertools import pairwise
from math import pi

from qiskit import QuantumCircuit
from qiskit.circuit import Clbit, Qubit

from qdbench import Qubits, compute, control, repeat, role, subroutine, uncompute

from program import (
    ASSIGNMENTS,
    TIME,
    Pauli,
    Terms,
    allocate,
    answer,
    hamiltonian,
    prepare,
    remove_known_bits,
)

__all__ = ["answer", "build"]


@subroutine
def pauli_rotation(
    qc: QuantumCircuit, angle: float, pauli: Pauli, ctrl: Qubit, orbitals: Qubits
) -> None:
    """exp(-i angle pauli), controlled."""
    wires = [orbitals[index] for index, _ in pauli]
    with compute(qc):
        for index, axis in pauli:
            if axis == "X":
                qc.h(orbitals[index])
            elif axis == "Y":
                qc.rx(pi / 2, orbitals[index])
        for source, target in pairwise(wires):
            qc.cx(source, target)
    with control(qc, ctrl):
        qc.rz(2 * angle, wires[-1])
    uncompute(qc)


@subroutine
def trotter_step(
    qc: QuantumCircuit, duration: float, terms: Terms, ctrl: Qubit, orbitals: Qubits
) -> None:
    """The product of exp(-i duration term) over the terms, controlled."""
    for coefficient, pauli in terms:
        if pauli:
            pauli_rotation(qc, coefficient * duration, pauli, ctrl, orbitals)
        else:
            with control(qc, ctrl):
                qc.global_phase -= coefficient * duration


@subroutine
def evolve(
    qc: QuantumCircuit, power: int, steps: int, terms: Terms, ctrl: Qubit, orbitals: Qubits
) -> None:
    """U^power, controlled, where U is exp(-i H TIME) in `steps` Trotter steps."""
    with repeat(qc, steps * power):
        trotter_step(qc, TIME / steps, terms, ctrl, orbitals)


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


def build(state: str, steps: int, bits: int) -> QuantumCircuit:
    qc = allocate(bits)
    orbitals, (probe,) = qc.qregs
    prepare(qc, ASSIGNMENTS[state], orbitals)
    estimate_phase(qc, steps, hamiltonian(), probe, orbitals, qc.clbits)
    return qc
