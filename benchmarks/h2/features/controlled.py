"""What a control block puts in place of the hand-written controlled operations."""

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit

from qdbench import control


def crz(qc: QuantumCircuit, angle: float, ctrl: Qubit, target: Qubit) -> None:
    with control(qc, ctrl):
        qc.rz(angle, target)


def controlled_phase(qc: QuantumCircuit, angle: float, ctrl: Qubit) -> None:
    with control(qc, ctrl):
        qc.global_phase += angle
