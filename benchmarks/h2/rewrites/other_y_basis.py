"""Reach the Y basis with S and H gates in place of a rotation, and gather the parity in a star."""

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit

from qdbench import Qubits, compute, uncompute

from program import Pauli
from subroutines import crz


def pauli_rotation(
    qc: QuantumCircuit, angle: float, pauli: Pauli, ctrl: Qubit, orbitals: Qubits
) -> None:
    hub = orbitals[pauli[0][0]]
    with compute(qc):
        for index, axis in pauli:
            if axis == "Y":
                qc.sdg(orbitals[index])
            if axis != "Z":
                qc.h(orbitals[index])
        for index, _ in pauli[1:]:
            qc.cx(orbitals[index], hub)
    crz(qc, 2 * angle, ctrl, hub)
    uncompute(qc)
