"""What a control block puts in place of the hand-written controlled operations."""

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit

from qdbench import Qubits, control


def cphase(qc: QuantumCircuit, angle: float, ctrl: Qubit, target: Qubit) -> None:
    with control(qc, ctrl):
        qc.p(angle, target)


def ccphase(qc: QuantumCircuit, angle: float, ctrl0: Qubit, ctrl1: Qubit, target: Qubit) -> None:
    with control(qc, [ctrl0, ctrl1]):
        qc.p(angle, target)


def cswap(qc: QuantumCircuit, ctrl: Qubit, first: Qubit, second: Qubit) -> None:
    with control(qc, ctrl):
        qc.swap(first, second)


def rotate(qc: QuantumCircuit, angle: float, ctrls: Qubits, target: Qubit) -> None:
    with control(qc, ctrls):
        qc.p(angle, target)
