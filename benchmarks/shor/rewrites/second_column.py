"""The second column of Table 4: the same controlled phase, with the rotation at the other end."""

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit


def cphase(qc: QuantumCircuit, angle: float, ctrl: Qubit, target: Qubit) -> None:
    qc.cx(ctrl, target)
    qc.rz(-angle / 2, target)
    qc.cx(ctrl, target)
    qc.rz(angle / 2, target)
    qc.rz(angle / 2, ctrl)
